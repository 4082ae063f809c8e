# A night on the JDK on PATH: coord run -f java.yaml
kind: java
for: 8h
triage-for: 1h
