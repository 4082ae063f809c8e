# Name a rooted device that you can afford to wipe: coord run -f service.yaml
kind: service
device: SERIAL
service: [alarm, audio]
generations: 200
