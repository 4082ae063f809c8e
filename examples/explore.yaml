# Put your APK beside this file: coord run -f explore.yaml
kind: explore
apk: app.apk
instances: 2
for: 10m
