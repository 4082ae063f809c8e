<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="{{ review.summary.campaign }}" tests="{{ cases.len() }}" failures="{{ self.count(Flaw::Failure) }}" errors="{{ self.count(Flaw::Error) }}" skipped="{{ self.count(Flaw::Skipped) }}" time="{{ review.summary.elapsed_seconds|fmt("{:.3}") }}" timestamp="{{ review.summary.created.strftime("%FT%T") }}">
    {%- for case in cases %}
    <testcase classname="{{ case.class }}" name="{{ case.name }}" time="0">
      {%- if let Some((flaw, message)) = case.flaw %}
      <{{ flaw }} message="{{ message }}">{{ case.output }}</{{ flaw }}>
      {%- else %}
      <system-out>{{ case.output }}</system-out>
      {%- endif %}
    </testcase>
    {%- endfor %}
  </testsuite>
</testsuites>
