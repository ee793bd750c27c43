format: 1
kind: azure/api-management
noun: API Management service
api:
  cloud: azure
  version: "2024-05-01"
  limits:
    - { calls: reads, rate: 25, burst: 250 }
    - { calls: writes, rate: 10, burst: 200 }
permissions:
  read: [Microsoft.ApiManagement/service/read]
  write:
    - Microsoft.ApiManagement/service/write
    # Only for a service in a virtual network.
    - Microsoft.Network/publicIPAddresses/join/action
    - Microsoft.Network/virtualNetworks/subnets/join/action

# Azure ignores case in ids, and may spell one differently in state and in a list.
id: "{{ state.id | lower }}"
pasted_id: "{{ it | lower }}"
name: "{{ live.name }}"
status: "{{ live | at('properties.targetProvisioningState') or live.properties.provisioningState }}"

read:
  get: "{{ id }}"

list:
  get: /subscriptions/{{ scope }}/providers/Microsoft.ApiManagement/service
  items: value
  id: "{{ it.id | lower }}"

witness: [name, resource_group_name]

readonly:
  - etag
  - systemData
  - properties.provisioningState
  - properties.targetProvisioningState
  - "**.gatewayRegionalUrl"
  - "**.outboundPublicIPAddresses"
  - "**.platformVersion"
  - "**.privateIPAddresses"
  - "**.publicIPAddresses"
  - "**.subnetname"
  - "**.vnetid"

secret: ["**.certificatePassword", "**.encodedCertificate"]

guard:
  - sku
  - zones
  - identity
  - properties.additionalLocations
  - properties.customProperties
  - properties.publicNetworkAccess
  - properties.virtualNetworkConfiguration
  - properties.virtualNetworkType

# An accepted update still shows Succeeded, with the old values. Only the target gives it away.
busy: >-
  live.properties.provisioningState != "Succeeded"
  or (live | at("properties.targetProvisioningState") or "") != ""

# A change of zones takes 15 to 45 minutes, and longer with more units.
timeout: 3h

rules:
  # The write goes to the id that the answer gives.
  - when: live.id | lower != id
    then: blocked
    reason: Azure answered with another service.
  # An undo can take back a new region, or units that a repair added.
  - when: >-
      (after | at("properties.additionalLocations") or []) | length
      < (before | at("properties.additionalLocations") or []) | length
      or (after | at("properties.additionalLocations") or []) | length
      == (before | at("properties.additionalLocations") or []) | length
      and (after | at("properties.additionalLocations") or []) | map(attribute="sku.capacity") | sort
      < (before | at("properties.additionalLocations") or []) | map(attribute="sku.capacity") | sort
    then: traffic
    reason: The service loses a region or some of its units.

write:
  # Never a PUT: a read omits certificates, so sending it back would lose them.
  # The path is Azure's own spelling, since a write may record the case that it was given.
  - patch: "{{ live.id }}"
    # The TLS, cipher and HTTP/2 settings that a PATCH omits return to their defaults.
    body: >-
      {{ patch if after | at('properties.customProperties') is none
      else {'properties': {'customProperties': after.properties.customProperties}} | merge(patch) }}
