format: 1
test: sets a limit and its action on a stopped VM
playbook: google-instance-max-run-duration
config:
  scheduling:
    - max_run_duration: [{ seconds: 3600 }]
      instance_termination_action: STOP
state: { self_link: https://www.googleapis.com/compute/v1/projects/p/zones/z/instances/vm }
response:
  name: vm
  status: TERMINATED
  scheduling: { automaticRestart: true }
  disks: [{ type: PERSISTENT }]
expect:
  status: repair
  risks: [restart]
  reason: Discard saved Terraform plans
  changes:
    - { path: scheduling.maxRunDuration.seconds, wanted: "3600" }
    - { path: scheduling.instanceTerminationAction, wanted: STOP }
writes:
  - post: /projects/p/zones/z/instances/vm/setScheduling
    query: { requestId: REQUEST_ID }
    body: { automaticRestart: true, maxRunDuration: { seconds: "3600" }, instanceTerminationAction: STOP }
    then: { scheduling: { maxRunDuration: { seconds: "3600" }, instanceTerminationAction: STOP } }
---
format: 1
test: a limit that deletes the VM is irreversible
playbook: google-instance-max-run-duration
config:
  scheduling:
    - max_run_duration: [{ seconds: 3600 }]
state: { self_link: https://www.googleapis.com/compute/v1/projects/p/zones/z/instances/vm }
response:
  name: vm
  status: TERMINATED
  scheduling: { maxRunDuration: { seconds: "7200" }, instanceTerminationAction: DELETE }
expect:
  status: repair
  risks: [irreversible]
  changes:
    - { path: scheduling.maxRunDuration.seconds, live: "7200", wanted: "3600" }
writes:
  - post: /projects/p/zones/z/instances/vm/setScheduling
    query: { requestId: REQUEST_ID }
    body: { maxRunDuration: { seconds: "3600" }, instanceTerminationAction: DELETE }
    then: { scheduling: { maxRunDuration: { seconds: "3600" } } }
---
format: 1
test: a limit that is meant to stop the VM never deletes it
playbook: google-instance-max-run-duration
config:
  scheduling:
    - max_run_duration: [{ seconds: 3600 }]
      instance_termination_action: STOP
state: { self_link: https://www.googleapis.com/compute/v1/projects/p/zones/z/instances/vm }
response:
  name: vm
  status: TERMINATED
  scheduling: { provisioningModel: SPOT, instanceTerminationAction: DELETE }
expect:
  status: repair
  risks: [restart]
  changes:
    - { path: scheduling.maxRunDuration.seconds, wanted: "3600" }
    - { path: scheduling.instanceTerminationAction, live: DELETE, wanted: STOP }
writes:
  - post: /projects/p/zones/z/instances/vm/setScheduling
    query: { requestId: REQUEST_ID }
    body: { provisioningModel: SPOT, maxRunDuration: { seconds: "3600" }, instanceTerminationAction: STOP }
    then: { scheduling: { maxRunDuration: { seconds: "3600" }, instanceTerminationAction: STOP } }
---
format: 1
test: leaves a VM that agrees alone
playbook: google-instance-max-run-duration
config:
  scheduling:
    - max_run_duration: [{ seconds: 3600, nanos: 0 }]
      instance_termination_action: STOP
state: { self_link: https://www.googleapis.com/compute/v1/projects/p/zones/z/instances/vm }
response:
  name: vm
  status: RUNNING
  scheduling: { maxRunDuration: { seconds: "3600" }, instanceTerminationAction: STOP }
expect:
  status: in_sync
---
format: 1
test: an omitted limit is not removed
playbook: google-instance-max-run-duration
config: { scheduling: [{ instance_termination_action: "" }] }
state: { self_link: https://www.googleapis.com/compute/v1/projects/p/zones/z/instances/vm }
response:
  name: vm
  status: TERMINATED
  scheduling: { maxRunDuration: { seconds: "3600" }, instanceTerminationAction: STOP }
expect:
  status: skipped
---
format: 1
test: waits for a running VM to be stopped
playbook: google-instance-max-run-duration
config:
  scheduling:
    - max_run_duration: [{ seconds: 3600 }]
      instance_termination_action: STOP
state: { self_link: https://www.googleapis.com/compute/v1/projects/p/zones/z/instances/vm }
response:
  name: vm
  status: RUNNING
  scheduling: { automaticRestart: true }
expect:
  status: held
  risks: [restart]
  reason: must be stopped
  changes:
    - { path: scheduling.maxRunDuration.seconds, wanted: "3600" }
    - { path: scheduling.instanceTerminationAction, wanted: STOP }
---
format: 1
test: an action without a limit is left to the provider
playbook: google-instance-max-run-duration
config: { scheduling: [{ instance_termination_action: DELETE }] }
state: { self_link: https://www.googleapis.com/compute/v1/projects/p/zones/z/instances/vm }
response:
  name: vm
  status: RUNNING
  scheduling: { provisioningModel: SPOT, instanceTerminationAction: STOP }
expect:
  status: blocked
  reason: Run terraform apply
  changes:
    - { path: scheduling.instanceTerminationAction, live: STOP, wanted: DELETE }
---
format: 1
test: a limit needs an action
playbook: google-instance-max-run-duration
config:
  scheduling:
    - max_run_duration: [{ seconds: 3600 }]
state: { self_link: https://www.googleapis.com/compute/v1/projects/p/zones/z/instances/vm }
response:
  name: vm
  status: TERMINATED
  scheduling: { automaticRestart: true }
expect:
  status: blocked
  reason: Set instance_termination_action
  changes:
    - { path: scheduling.maxRunDuration.seconds, wanted: "3600" }
---
format: 1
test: a limit under 30 seconds is refused
playbook: google-instance-max-run-duration
config:
  scheduling:
    - max_run_duration: [{ seconds: 29 }]
      instance_termination_action: STOP
state: { self_link: https://www.googleapis.com/compute/v1/projects/p/zones/z/instances/vm }
response:
  name: vm
  status: TERMINATED
  scheduling: { instanceTerminationAction: STOP }
expect:
  status: blocked
  reason: between 30 seconds and 120 days
  changes:
    - { path: scheduling.maxRunDuration.seconds, wanted: "29" }
---
format: 1
test: a limit over 120 days is refused
playbook: google-instance-max-run-duration
config:
  scheduling:
    - max_run_duration: [{ seconds: 10368001 }]
      instance_termination_action: STOP
state: { self_link: https://www.googleapis.com/compute/v1/projects/p/zones/z/instances/vm }
response:
  name: vm
  status: TERMINATED
  scheduling: { instanceTerminationAction: STOP }
expect:
  status: blocked
  reason: between 30 seconds and 120 days
  changes:
    - { path: scheduling.maxRunDuration.seconds, wanted: "10368001" }
---
format: 1
test: a termination time rules out a limit
playbook: google-instance-max-run-duration
config:
  scheduling:
    - max_run_duration: [{ seconds: 3600 }]
      instance_termination_action: STOP
state: { self_link: https://www.googleapis.com/compute/v1/projects/p/zones/z/instances/vm }
response:
  name: vm
  status: TERMINATED
  scheduling: { terminationTime: "2030-01-01T00:00:00Z", instanceTerminationAction: STOP }
expect:
  status: blocked
  reason: termination time
  changes:
    - { path: scheduling.maxRunDuration.seconds, wanted: "3600" }
---
format: 1
test: a preemptible VM cannot have a limit
playbook: google-instance-max-run-duration
config:
  scheduling:
    - max_run_duration: [{ seconds: 3600 }]
      instance_termination_action: STOP
state: { self_link: https://www.googleapis.com/compute/v1/projects/p/zones/z/instances/vm }
response:
  name: vm
  status: TERMINATED
  scheduling: { preemptible: true }
expect:
  status: blocked
  reason: preemptible
  changes:
    - { path: scheduling.maxRunDuration.seconds, wanted: "3600" }
    - { path: scheduling.instanceTerminationAction, wanted: STOP }
---
format: 1
test: data on Local SSDs is not given up
playbook: google-instance-max-run-duration
config:
  scheduling:
    - max_run_duration: [{ seconds: 3600 }]
      instance_termination_action: STOP
state: { self_link: https://www.googleapis.com/compute/v1/projects/p/zones/z/instances/vm }
response:
  name: vm
  status: TERMINATED
  scheduling: { automaticRestart: true }
  disks: [{ type: PERSISTENT }, { type: SCRATCH }]
expect:
  status: blocked
  reason: Local SSDs
  changes:
    - { path: scheduling.maxRunDuration.seconds, wanted: "3600" }
    - { path: scheduling.instanceTerminationAction, wanted: STOP }
---
format: 1
test: a new action for the same limit is left to the provider
playbook: google-instance-max-run-duration
config:
  scheduling:
    - max_run_duration: [{ seconds: 3600 }]
      instance_termination_action: DELETE
state: { self_link: https://www.googleapis.com/compute/v1/projects/p/zones/z/instances/vm }
response:
  name: vm
  status: TERMINATED
  scheduling: { maxRunDuration: { seconds: "3600" }, instanceTerminationAction: STOP }
expect:
  status: blocked
  reason: Run terraform apply
  changes:
    - { path: scheduling.instanceTerminationAction, live: STOP, wanted: DELETE }
