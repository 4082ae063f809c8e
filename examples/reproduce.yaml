# Put your APK and its report beside this file: coord run -f reproduce.yaml
kind: reproduce
apk: app.apk
report: issue.md
for: 5m
