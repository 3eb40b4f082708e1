<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="graphlint" tests="2" failures="1" errors="0" skipped="0">
    <testcase classname="graphlint.run" name="graphs were recorded and checked">
      <system-out>not seen: &lt;b&gt;&amp;&quot;&#39;%0A,:[a](1){0}\\u001b[2J\u000a::error::\u202e\u009b�é]]&gt;
1 error; checked 2 graphs with 12 nodes and 240 launches</system-out>
    </testcase>
    <testcase classname="graphlint.stale-address" name="&lt;b&gt;&amp;&quot;&#39;%0A,:[a](1){0}\\u001b[2J\u000a::error::\u202e\u009b�é]]&gt;:1" file="&lt;b&gt;&amp;&quot;&#39;%0A,:[a](1){0}\\u001b[2J\u000a::error::\u202e\u009b�é]]&gt;" line="1">
      <failure message="error: &lt;b&gt;&amp;&quot;&#39;%0A,:[a](1){0}\\u001b[2J\u000a::error::\u202e\u009b�é]]&gt;">&lt;b&gt;&amp;&quot;&#39;%0A,:[a](1){0}\\u001b[2J\u000a::error::\u202e\u009b�é]]&gt;
here: &lt;b&gt;&amp;&quot;&#39;%0A,:[a](1){0}\\u001b[2J\u000a::error::\u202e\u009b�é]]&gt;
&lt;b&gt;&amp;&quot;&#39;%0A,:[a](1){0}\\u001b[2J\u000a::error::\u202e\u009b�é]]&gt;
seen in rank &lt;b&gt;&amp;&quot;&#39;%0A,:[a](1){0}\\u001b[2J\u000a::error::\u202e\u009b�é]]&gt;
help: &lt;b&gt;&amp;&quot;&#39;%0A,:[a](1){0}\\u001b[2J\u000a::error::\u202e\u009b�é]]&gt;</failure>
    </testcase>
  </testsuite>
</testsuites>
