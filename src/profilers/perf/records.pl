# Reads and writes records in perf's pipe format.
use constant { MMAP => 1, ATTRIBUTES => 64, END_OF_ROUND => 68, COMPRESSED => 81, COMPRESSED_WITH_SIZE => 83 };

# Returns the type, the body and the whole of the next record, or nothing at the end.
sub next_record {
  read($_[0], my $header, 8) == 8 or return;
  my ($type, undef, $size) = unpack 'LSS', $header;
  my $body;
  return if $size < 8 || read($_[0], $body, $size - 8) != $size - 8;
  return ($type, $body, $header . $body);
}

sub record {
  my ($type, $flags, $body) = @_;
  return pack('LSS', $type, $flags, 8 + length $body) . $body;
}

sub is_compressed { $_[0] == COMPRESSED || $_[0] == COMPRESSED_WITH_SIZE }

binmode $_ for *STDIN, *STDOUT;
read(STDIN, my $magic, 16) == 16 or exit 1;
print $magic;

