<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="graphlint" tests="1" failures="0" errors="1" skipped="0">
    <testcase classname="graphlint.run" name="graphs were recorded and checked">
      <error message="no findings; checked 2 graphs with 0 nodes and 17 launches in 3 processes">the recording is incomplete: ranks 0-2: it was killed, crashed, called _exit or is still running
the program was stopped after 30 s by --timeout
rank 0 last launched graph 1 at model.py:2, and that launch finished
rank 1 last launched graph 2 at model.py:2, and that launch was not seen to finish
rank 2 had launched no graph
no findings; checked 2 graphs with 0 nodes and 17 launches in 3 processes</error>
    </testcase>
  </testsuite>
</testsuites>
