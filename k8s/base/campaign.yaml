# From Saturday's midnight to Sunday night. With no `vm`, it tests the newest build.
kind: java
for: 40h
triage-for: 6h
