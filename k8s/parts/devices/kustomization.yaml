# A worker on each node with the label drover/devices=true, for the Android devices on its USB ports.
namespace: drover-devices
resources: [devices.yaml, ../network]
