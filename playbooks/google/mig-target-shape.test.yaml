format: 1
test: sends the shape without the zones
playbook: google-mig-target-shape
config: { distribution_policy_target_shape: BALANCED }
state: { self_link: https://www.googleapis.com/compute/v1/projects/p/regions/r/instanceGroupManagers/g }
response:
  name: g
  region: r
  fingerprint: abc=
  distributionPolicy: { targetShape: EVEN, zones: [{ zone: a }, { zone: b }] }
  updatePolicy: { instanceRedistributionType: NONE }
expect:
  status: repair
  changes:
    - { path: distributionPolicy.targetShape, live: EVEN, wanted: BALANCED }
writes:
  - patch: /projects/p/regions/r/instanceGroupManagers/g
    query: { requestId: REQUEST_ID }
    body: { distributionPolicy: { targetShape: BALANCED }, fingerprint: abc= }
    then: { distributionPolicy: { targetShape: BALANCED }, fingerprint: def= }
---
format: 1
test: evening out the zones recreates VMs
playbook: google-mig-target-shape
config: { distribution_policy_target_shape: EVEN }
state: { self_link: https://www.googleapis.com/compute/v1/projects/p/regions/r/instanceGroupManagers/g }
response:
  name: g
  region: r
  fingerprint: abc=
  distributionPolicy: { targetShape: ANY, zones: [{ zone: a }, { zone: b }] }
  updatePolicy: { instanceRedistributionType: PROACTIVE }
expect:
  status: repair
  risks: [restart]
  changes:
    - { path: distributionPolicy.targetShape, live: ANY, wanted: EVEN }
writes:
  - patch: /projects/p/regions/r/instanceGroupManagers/g
    query: { requestId: REQUEST_ID }
    body: { distributionPolicy: { targetShape: EVEN }, fingerprint: abc= }
    then: { distributionPolicy: { targetShape: EVEN }, fingerprint: def= }
---
format: 1
test: leaves a group that agrees alone
playbook: google-mig-target-shape
config: { distribution_policy_target_shape: BALANCED }
state: { self_link: https://www.googleapis.com/compute/v1/projects/p/regions/r/instanceGroupManagers/g }
response:
  id: "7"
  name: g
  region: r
  fingerprint: abc=
  distributionPolicy: { targetShape: BALANCED, zones: [{ zone: a }, { zone: b }] }
  updatePolicy: { instanceRedistributionType: NONE }
expect:
  status: in_sync
---
format: 1
test: an empty shape asks for nothing
playbook: google-mig-target-shape
config: { distribution_policy_target_shape: "" }
state: { self_link: https://www.googleapis.com/compute/v1/projects/p/regions/r/instanceGroupManagers/g }
response:
  name: g
  region: r
  fingerprint: abc=
  distributionPolicy: { targetShape: BALANCED, zones: [{ zone: a }, { zone: b }] }
  updatePolicy: { instanceRedistributionType: NONE }
expect:
  status: skipped
---
format: 1
test: a balanced group cannot redistribute
playbook: google-mig-target-shape
config: { distribution_policy_target_shape: BALANCED }
state: { self_link: https://www.googleapis.com/compute/v1/projects/p/regions/r/instanceGroupManagers/g }
response:
  name: g
  region: r
  fingerprint: abc=
  distributionPolicy: { targetShape: EVEN, zones: [{ zone: a }, { zone: b }] }
  updatePolicy: { instanceRedistributionType: PROACTIVE }
expect:
  status: blocked
  reason: instance_redistribution_type
  changes:
    - { path: distributionPolicy.targetShape, live: EVEN, wanted: BALANCED }
---
format: 1
test: a zonal group has no shape
playbook: google-mig-target-shape
config: { distribution_policy_target_shape: ANY }
state: { self_link: https://www.googleapis.com/compute/v1/projects/p/regions/r/instanceGroupManagers/g }
response:
  name: g
  zone: z
  fingerprint: abc=
  distributionPolicy: { targetShape: EVEN, zones: [{ zone: a }, { zone: b }] }
  updatePolicy: { instanceRedistributionType: NONE }
expect:
  status: blocked
  reason: not a regional group
  changes:
    - { path: distributionPolicy.targetShape, live: EVEN, wanted: ANY }
---
format: 1
test: a misspelt attribute is pointed out
playbook: google-mig-target-shape
config: { distribution_policy_shape: BALANCED }
state: { self_link: https://www.googleapis.com/compute/v1/projects/p/regions/r/instanceGroupManagers/g }
response:
  name: g
  region: r
  fingerprint: abc=
  distributionPolicy: { targetShape: EVEN, zones: [{ zone: a }, { zone: b }] }
  updatePolicy: { instanceRedistributionType: NONE }
expect:
  status: unknown
  reason: distribution_policy_shape is not an attribute
