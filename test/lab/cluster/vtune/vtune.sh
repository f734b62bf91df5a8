#!/bin/sh
# A stand-in for VTune's command line, which only tells its version.
echo 'Intel(R) VTune(TM) Profiler 2025.1.0 (build 0) Command Line Tool (stand-in)'
