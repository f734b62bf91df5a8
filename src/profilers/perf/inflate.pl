# perf cannot read its own recording where 128 KiB have compressed to more than half, as stacks that are full of data do.
# This passes it on through zstd. That loses the ends of perf's rounds, so new ones come at the size that is the argument.
my ($type, $body, $whole);
print $whole while (($type, $body, $whole) = next_record(*STDIN)) && !is_compressed($type);

my $is_parent = open(my $inflated, '-|') // exit 1;
if (!$is_parent) {
  # perf never ends its frame, of which zstd complains.
  open(my $zstd, '|-', 'zstd -dc 2>/dev/null') or exit 1;
  binmode $zstd;
  for (; defined $type; ($type, $body) = next_record(*STDIN)) {
    print $zstd ($type == COMPRESSED ? $body : unpack 'Q/a', $body) if is_compressed($type);
  }
  close $zstd;
  exit;
}

binmode $inflated;
my $in_round = 0;
while (($type, $body, $whole) = next_record($inflated)) {
  print $whole;
  next if ($in_round += length $whole) < $ARGV[0];
  print record(END_OF_ROUND, 0, '');
  $in_round = 0;
}
