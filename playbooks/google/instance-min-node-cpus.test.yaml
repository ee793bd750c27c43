format: 1
test: sets the minimum on a stopped VM
playbook: google-instance-min-node-cpus
config: { scheduling: [{ min_node_cpus: 6 }] }
state: { self_link: https://www.googleapis.com/compute/v1/projects/p/zones/z/instances/vm }
response:
  name: vm
  status: TERMINATED
  scheduling: { minNodeCpus: 4, nodeAffinities: [{ key: pool, operator: IN, values: [a] }] }
expect:
  status: repair
  changes:
    - { path: scheduling.minNodeCpus, live: 4, wanted: 6 }
writes:
  - post: /projects/p/zones/z/instances/vm/setScheduling
    query: { requestId: REQUEST_ID }
    body: { minNodeCpus: 6, nodeAffinities: [{ key: pool, operator: IN, values: [a] }] }
    then: { scheduling: { minNodeCpus: 6 } }
---
format: 1
test: leaves a VM that agrees alone
playbook: google-instance-min-node-cpus
config: { scheduling: [{ min_node_cpus: 4 }] }
state: { self_link: https://www.googleapis.com/compute/v1/projects/p/zones/z/instances/vm }
response:
  name: vm
  status: RUNNING
  scheduling: { minNodeCpus: 4, nodeAffinities: [{ key: pool, operator: IN, values: [a] }] }
expect:
  status: in_sync
---
format: 1
test: zero asks for nothing
playbook: google-instance-min-node-cpus
config: { scheduling: [{ min_node_cpus: 0 }] }
state: { self_link: https://www.googleapis.com/compute/v1/projects/p/zones/z/instances/vm }
response:
  name: vm
  status: TERMINATED
  scheduling: { minNodeCpus: 4, nodeAffinities: [{ key: pool, operator: IN, values: [a] }] }
expect:
  status: skipped
---
format: 1
test: waits for a running VM to be stopped
playbook: google-instance-min-node-cpus
config: { scheduling: [{ min_node_cpus: 6 }] }
state: { self_link: https://www.googleapis.com/compute/v1/projects/p/zones/z/instances/vm }
response:
  name: vm
  status: RUNNING
  scheduling: { minNodeCpus: 4, nodeAffinities: [{ key: pool, operator: IN, values: [a] }] }
expect:
  status: held
  reason: must be stopped
  changes:
    - { path: scheduling.minNodeCpus, live: 4, wanted: 6 }
---
format: 1
test: a VM on a shared host has no minimum
playbook: google-instance-min-node-cpus
config: { scheduling: [{ min_node_cpus: 6 }] }
state: { self_link: https://www.googleapis.com/compute/v1/projects/p/zones/z/instances/vm }
response:
  name: vm
  status: TERMINATED
  scheduling: { automaticRestart: true }
expect:
  status: blocked
  reason: sole-tenant
  changes:
    - { path: scheduling.minNodeCpus, wanted: 6 }
