format: 1
test: moves a stopped instance into the group
playbook: aws-instance-placement-group
config: { placement_group: db }
state: { id: i-1 }
response:
  reservationSet:
    - instancesSet:
        - instanceId: i-1
          instanceState: { name: stopped }
          placement: { groupName: "", tenancy: default }
expect:
  status: repair
  changes: [{ path: placement.groupName, live: "", wanted: db }]
  reason: Start the instance yourself
writes:
  - action: ModifyInstancePlacement
    body: { InstanceId: i-1, GroupName: db, PartitionNumber: null }
    then:
      reservationSet:
        - instancesSet:
            - instanceId: i-1
              instanceState: { name: stopped }
              placement: { groupName: db, tenancy: default }
---
format: 1
test: moves it from one group to another
playbook: aws-instance-placement-group
config: { placement_group: db }
state: { id: i-1 }
response:
  reservationSet:
    - instancesSet:
        - instanceId: i-1
          instanceState: { name: stopped }
          placement: { groupName: old, tenancy: default }
expect:
  status: repair
  changes: [{ path: placement.groupName, live: old, wanted: db }]
  reason: Discard saved Terraform plans
writes:
  - action: ModifyInstancePlacement
    body: { InstanceId: i-1, GroupName: db, PartitionNumber: null }
    then:
      reservationSet:
        - instancesSet:
            - instanceId: i-1
              instanceState: { name: stopped }
              placement: { groupName: db, tenancy: default }
---
format: 1
test: moves it into a partition
playbook: aws-instance-placement-group
config: { placement_group: db, placement_partition_number: 2 }
state: { id: i-1 }
response:
  reservationSet:
    - instancesSet:
        - instanceId: i-1
          instanceState: { name: stopped }
          placement: { groupName: "", tenancy: default }
expect:
  status: repair
  changes:
    - { path: placement.groupName, live: "", wanted: db }
    - { path: placement.partitionNumber, wanted: 2 }
writes:
  - action: ModifyInstancePlacement
    body: { InstanceId: i-1, GroupName: db, PartitionNumber: 2 }
    then:
      reservationSet:
        - instancesSet:
            - instanceId: i-1
              instanceState: { name: stopped }
              placement: { groupName: db, tenancy: default, partitionNumber: "2" }
---
format: 1
test: moves it to another partition of its group
playbook: aws-instance-placement-group
config: { placement_group: db, placement_partition_number: 2 }
state: { id: i-1 }
response:
  reservationSet:
    - instancesSet:
        - instanceId: i-1
          instanceState: { name: stopped }
          placement: { groupName: db, tenancy: default, partitionNumber: "1" }
expect:
  status: repair
  changes: [{ path: placement.partitionNumber, live: "1", wanted: 2 }]
writes:
  - action: ModifyInstancePlacement
    body: { InstanceId: i-1, GroupName: db, PartitionNumber: 2 }
    then:
      reservationSet:
        - instancesSet:
            - instanceId: i-1
              instanceState: { name: stopped }
              placement: { groupName: db, tenancy: default, partitionNumber: "2" }
---
format: 1
test: leaves an instance that is in its group alone
playbook: aws-instance-placement-group
config: { placement_group: db }
state: { id: i-1 }
response:
  reservationSet:
    - instancesSet:
        - instanceId: i-1
          instanceState: { name: running }
          placement: { groupName: db, tenancy: default }
expect: { status: in_sync }
---
format: 1
test: never takes an instance out of its group
playbook: aws-instance-placement-group
config: { placement_group: null, placement_partition_number: 0 }
state: { id: i-1 }
response:
  reservationSet:
    - instancesSet:
        - instanceId: i-1
          instanceState: { name: stopped }
          placement: { groupName: db, tenancy: default }
expect: { status: skipped }
---
format: 1
test: takes an empty name for unset
playbook: aws-instance-placement-group
config: { placement_group: "" }
state: { id: i-1 }
response:
  reservationSet:
    - instancesSet:
        - instanceId: i-1
          instanceState: { name: stopped }
          placement: { groupName: db, tenancy: default }
expect: { status: skipped }
---
format: 1
test: holds a running instance
playbook: aws-instance-placement-group
config: { placement_group: db }
state: { id: i-1 }
response:
  reservationSet:
    - instancesSet:
        - instanceId: i-1
          instanceState: { name: running }
          placement: { groupName: "", tenancy: default }
expect:
  status: held
  changes: [{ path: placement.groupName, live: "", wanted: db }]
  reason: must be stopped first
---
format: 1
test: holds an instance that is still stopping
playbook: aws-instance-placement-group
config: { placement_group: db }
state: { id: i-1 }
response:
  reservationSet:
    - instancesSet:
        - instanceId: i-1
          instanceState: { name: stopping }
          placement: { groupName: "", tenancy: default }
expect:
  status: held
  changes: [{ path: placement.groupName, live: "", wanted: db }]
  reason: It is stopping
---
format: 1
test: leaves a terminated instance alone
playbook: aws-instance-placement-group
config: { placement_group: db }
state: { id: i-1 }
response:
  reservationSet:
    - instancesSet:
        - instanceId: i-1
          instanceState: { name: terminated }
          placement: { groupName: "", tenancy: default }
expect: { status: skipped, reason: deleted }
---
format: 1
test: refuses an instance on a Dedicated Host
playbook: aws-instance-placement-group
config: { placement_group: db }
state: { id: i-1 }
response:
  reservationSet:
    - instancesSet:
        - instanceId: i-1
          instanceState: { name: stopped }
          placement: { groupName: "", tenancy: host }
expect:
  status: blocked
  changes: [{ path: placement.groupName, live: "", wanted: db }]
  reason: Dedicated Host
---
format: 1
test: refuses a partition without a group
playbook: aws-instance-placement-group
config: { placement_partition_number: 2 }
state: { id: i-1 }
response:
  reservationSet:
    - instancesSet:
        - instanceId: i-1
          instanceState: { name: stopped }
          placement: { groupName: "", tenancy: default }
expect:
  status: blocked
  changes: [{ path: placement.partitionNumber, wanted: 2 }]
  reason: Set placement_group
---
format: 1
test: refuses a move that could lose the partition
playbook: aws-instance-placement-group
config: { placement_group: db, placement_partition_number: 2 }
state: { id: i-1 }
response:
  reservationSet:
    - instancesSet:
        - instanceId: i-1
          instanceState: { name: stopped }
          placement: { groupName: old, tenancy: default, partitionNumber: "2" }
expect:
  status: blocked
  changes: [{ path: placement.groupName, live: old, wanted: db }]
  reason: could lose its partition number
