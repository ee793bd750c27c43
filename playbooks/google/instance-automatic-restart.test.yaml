format: 1
test: turns restart off, and resends the rest of the scheduling
playbook: google-instance-automatic-restart
config: { scheduling: [{ automatic_restart: false }] }
state: { self_link: https://www.googleapis.com/compute/v1/projects/p/zones/z/instances/vm }
response:
  name: vm
  status: RUNNING
  scheduling: { automaticRestart: true, onHostMaintenance: MIGRATE }
expect:
  status: repair
  changes:
    - { path: scheduling.automaticRestart, live: true, wanted: false }
writes:
  - post: /projects/p/zones/z/instances/vm/setScheduling
    query: { requestId: REQUEST_ID }
    body: { automaticRestart: false, onHostMaintenance: MIGRATE }
    then: { scheduling: { automaticRestart: false } }
---
format: 1
test: leaves a VM that agrees alone
playbook: google-instance-automatic-restart
resource: google_compute_instance_from_template
config: { scheduling: [{ automatic_restart: false }] }
state: { self_link: https://www.googleapis.com/compute/v1/projects/p/zones/z/instances/vm }
response:
  name: vm
  status: RUNNING
  scheduling: { automaticRestart: false }
expect:
  status: in_sync
---
format: 1
test: an omitted attribute asks for nothing
playbook: google-instance-automatic-restart
config: { scheduling: [{ on_host_maintenance: MIGRATE }] }
state: { self_link: https://www.googleapis.com/compute/v1/projects/p/zones/z/instances/vm }
response:
  name: vm
  status: RUNNING
  scheduling: { automaticRestart: false }
expect:
  status: skipped
---
format: 1
test: a Spot VM cannot restart
playbook: google-instance-automatic-restart
config: { scheduling: [{ automatic_restart: true }] }
state: { self_link: https://www.googleapis.com/compute/v1/projects/p/zones/z/instances/vm }
response:
  name: vm
  status: RUNNING
  scheduling: { automaticRestart: false, provisioningModel: SPOT }
expect:
  status: blocked
  reason: cannot restart automatically
  changes:
    - { path: scheduling.automaticRestart, live: false, wanted: true }
---
format: 1
test: waits for a running VM with a run limit to be stopped
playbook: google-instance-automatic-restart
config: { scheduling: [{ automatic_restart: false }] }
state: { self_link: https://www.googleapis.com/compute/v1/projects/p/zones/z/instances/vm }
response:
  name: vm
  status: RUNNING
  scheduling: { automaticRestart: true, maxRunDuration: { seconds: "3600" } }
expect:
  status: held
  reason: must be stopped
  changes:
    - { path: scheduling.automaticRestart, live: true, wanted: false }
---
format: 1
test: waits for a VM that is stopping
playbook: google-instance-automatic-restart
config: { scheduling: [{ automatic_restart: false }] }
state: { self_link: https://www.googleapis.com/compute/v1/projects/p/zones/z/instances/vm }
response:
  name: vm
  status: STOPPING
  scheduling: { automaticRestart: true }
expect:
  status: held
  reason: STOPPING
  changes:
    - { path: scheduling.automaticRestart, live: true, wanted: false }
---
format: 1
test: another VM of the same name is not touched
playbook: google-instance-automatic-restart
config: { scheduling: [{ automatic_restart: false }] }
state:
  self_link: https://www.googleapis.com/compute/v1/projects/p/zones/z/instances/vm
  instance_id: "1"
response:
  name: vm
  status: RUNNING
  scheduling: { automaticRestart: true }
  id: "2"
expect:
  status: unknown
