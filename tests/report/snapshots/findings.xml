<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="graphlint" tests="6" failures="3" errors="0" skipped="1">
    <testcase classname="graphlint.run" name="graphs were recorded and checked">
      <system-out>a baseline entry no longer fires: missing-edge in build, src/old.cu
not seen: a device-side launch
1 error, 2 warnings, 1 note, 1 suppressed; checked 2 graphs with 12 nodes and 240 launches; 1 graph never launched</system-out>
    </testcase>
    <testcase classname="graphlint.stale-address" name="src/serve.cu:3" file="src/serve.cu" line="3">
      <failure message="error: graph 1 reads a buffer that was freed">graph 1 reads a buffer that was freed
here: frees 4 KiB allocated at serve.cu:2
lookup reads it, captured at main.cu:52
graph 1 was launched 240 times afterwards
called from src/main.cu:70
seen 12 times in ranks 0-2, 5
help: keep the buffer for as long as the graph</failure>
    </testcase>
    <testcase classname="graphlint.stale-address" name="app/model.py:2" file="app/model.py" line="2">
      <failure message="warning: graph 1 reads a buffer that was freed">graph 1 reads a buffer that was freed</failure>
    </testcase>
    <testcase classname="graphlint.stale-address" name="Engine::reset in serve">
      <failure message="warning: graph 1 reads a buffer that was freed">graph 1 reads a buffer that was freed
to get source lines, build serve with -g and do not strip it</failure>
    </testcase>
    <testcase classname="graphlint.stale-address" name="graph.dot" file="graph.dot">
      <system-out>two kernels may race</system-out>
    </testcase>
    <testcase classname="graphlint.stale-address" name="src/serve.cu:4" file="src/serve.cu" line="4">
      <skipped message="never read">graph 1 reads a buffer that was freed</skipped>
    </testcase>
  </testsuite>
</testsuites>
