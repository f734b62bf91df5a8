# perf keeps a process's mappings across an exec. With libunwind, it then looks for a library's unwind table where the
# program before had that library, and finds no callers. This adds a mapping that covers all others at each exec.
# Records may be compressed, so the argument is a file in which `perf script` has listed the execs and the rounds.
use constant USER_DATA => 0x2002;
# ID, CPU, STREAM_ID and IDENTIFIER follow a record's time. Where an id is 0, perf takes the first event.
use constant TRAILING_FIELDS => (6, 7, 9, 16);

my (@execs, $round, $trailer);
while (<>) {
  $round++ if /^PERF_RECORD_FINISHED_ROUND/;
  push @{ $execs[$round] }, [$1, $2, "$3$4"] if m{^ *(\d+)/(\d+) +(\d+)\.(\d{9}): PERF_RECORD_COMM exec};
}

$round = 0;
while (my ($type, $body, $whole) = next_record(*STDIN)) {
  $trailer //= "\0" x (8 * grep { unpack('x24 Q', $body) >> $_ & 1 } TRAILING_FIELDS) if $type == ATTRIBUTES;
  $round++ if $type == END_OF_ROUND;
  # perf sorts records by time, but only within two rounds.
  for my $exec ($type < ATTRIBUTES || is_compressed($type) ? splice @{ $execs[$round] } : ()) {
    print record(MMAP, USER_DATA, pack('LL Q3 Z16 LLQ', @$exec[0, 1], 0, 1 << 47, 0, '[unknown]', @$exec) . $trailer);
  }
  print $whole;
}
