# Workers that boot Android emulators, on the nodes with the label drover/kvm=true.
namespace: drover-emulators
resources: [emulators.yaml, ../network]
