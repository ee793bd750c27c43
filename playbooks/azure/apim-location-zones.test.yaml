format: 1
test: adds a region with enough units for its zones
playbook: azure-apim-location-zones
config: { name: api, additional_location: [{ location: southeast asia, zones: ["1", "2"] }] }
state:
  name: api
  id: /subscriptions/s/resourceGroups/RG/providers/Microsoft.ApiManagement/service/api
read: { get: /subscriptions/s/resourcegroups/rg/providers/microsoft.apimanagement/service/api }
response:
  id: /subscriptions/s/resourceGroups/RG/providers/Microsoft.ApiManagement/service/api
  location: Canada Central
  sku: { name: Premium, capacity: 1 }
  properties: { provisioningState: Succeeded }
expect: { status: repair, risks: [cost], reason: Backends that allow only known addresses }
writes:
  - patch: /subscriptions/s/resourceGroups/RG/providers/Microsoft.ApiManagement/service/api
    body:
      properties:
        additionalLocations:
          - { location: southeastasia, sku: { name: Premium, capacity: 2 }, zones: ["1", "2"] }
    then:
      - { properties: { targetProvisioningState: Updating } }
      - properties:
          additionalLocations:
            - { location: Southeast Asia, sku: { name: Premium, capacity: 2 }, zones: ["1", "2"] }
          targetProvisioningState: ""
---
format: 1
test: gives a region zones and keeps the others
playbook: azure-apim-location-zones
config: { name: api, additional_location: [{ location: southeast asia, zones: ["1", "2"] }] }
state:
  name: api
  id: /subscriptions/s/resourceGroups/RG/providers/Microsoft.ApiManagement/service/api
response:
  id: /subscriptions/s/resourceGroups/RG/providers/Microsoft.ApiManagement/service/api
  location: Canada Central
  sku: { name: Premium, capacity: 1 }
  properties:
    provisioningState: Succeeded
    additionalLocations:
      - location: Southeast Asia
        sku: { name: Premium, capacity: 2 }
        publicIPAddresses: ["192.0.2.1"]
      - { location: Japan East, sku: { name: Premium, capacity: 1 } }
expect:
  status: repair
  risks: [traffic]
  changes:
    - { path: "properties.additionalLocations[location=southeastasia].zones", wanted: ["1", "2"] }
  reason: IP addresses
writes:
  - patch: /subscriptions/s/resourceGroups/RG/providers/Microsoft.ApiManagement/service/api
    body:
      properties:
        additionalLocations:
          - { location: Southeast Asia, sku: { name: Premium, capacity: 2 }, zones: ["1", "2"] }
          - { location: Japan East, sku: { name: Premium, capacity: 1 } }
    then:
      properties:
        additionalLocations:
          - { location: Southeast Asia, sku: { name: Premium, capacity: 2 }, zones: ["1", "2"] }
          - { location: Japan East, sku: { name: Premium, capacity: 1 } }
---
format: 1
test: puts regions in the order of the config
playbook: azure-apim-location-zones
config:
  name: api
  additional_location: [{ location: southeast asia, zones: ["1", "2"] }, { location: japaneast }]
state:
  name: api
  id: /subscriptions/s/resourceGroups/RG/providers/Microsoft.ApiManagement/service/api
response:
  id: /subscriptions/s/resourceGroups/RG/providers/Microsoft.ApiManagement/service/api
  location: Canada Central
  sku: { name: Premium, capacity: 1 }
  properties:
    provisioningState: Succeeded
    additionalLocations:
      - { location: Japan East, sku: { name: Premium, capacity: 1 } }
      - { location: Southeast Asia, sku: { name: Premium, capacity: 2 }, zones: ["1", "2"] }
expect: { status: repair }
writes:
  - patch: /subscriptions/s/resourceGroups/RG/providers/Microsoft.ApiManagement/service/api
    body:
      properties:
        additionalLocations:
          - { location: Southeast Asia, sku: { name: Premium, capacity: 2 }, zones: ["1", "2"] }
          - { location: Japan East, sku: { name: Premium, capacity: 1 } }
    then:
      properties:
        additionalLocations:
          - { location: Southeast Asia, sku: { name: Premium, capacity: 2 }, zones: ["1", "2"] }
          - { location: Japan East, sku: { name: Premium, capacity: 1 } }
---
format: 1
test: takes units away
playbook: azure-apim-location-zones
config:
  name: api
  additional_location: [{ location: southeast asia, zones: ["1", "2"], capacity: 2 }]
state:
  name: api
  id: /subscriptions/s/resourceGroups/RG/providers/Microsoft.ApiManagement/service/api
response:
  id: /subscriptions/s/resourceGroups/RG/providers/Microsoft.ApiManagement/service/api
  location: Canada Central
  sku: { name: Premium, capacity: 1 }
  properties:
    provisioningState: Succeeded
    additionalLocations:
      - { location: Southeast Asia, sku: { name: Premium, capacity: 4 }, zones: ["1", "2"] }
expect: { status: repair, risks: [traffic], reason: drop from 4 to 2 }
writes:
  - patch: /subscriptions/s/resourceGroups/RG/providers/Microsoft.ApiManagement/service/api
    body:
      properties:
        additionalLocations:
          - { location: Southeast Asia, sku: { name: Premium, capacity: 2 }, zones: ["1", "2"] }
    then:
      properties:
        additionalLocations:
          - { location: Southeast Asia, sku: { name: Premium, capacity: 2 }, zones: ["1", "2"] }
---
format: 1
test: disables a gateway
playbook: azure-apim-location-zones
config: { name: api, additional_location: [{ location: southeast asia, gateway_disabled: true }] }
state:
  name: api
  id: /subscriptions/s/resourceGroups/RG/providers/Microsoft.ApiManagement/service/api
response:
  id: /subscriptions/s/resourceGroups/RG/providers/Microsoft.ApiManagement/service/api
  location: Canada Central
  sku: { name: Premium, capacity: 1 }
  properties:
    provisioningState: Succeeded
    additionalLocations: [{ location: Southeast Asia, sku: { name: Premium, capacity: 2 } }]
expect: { status: repair, risks: [traffic], reason: stops taking requests }
writes:
  - patch: /subscriptions/s/resourceGroups/RG/providers/Microsoft.ApiManagement/service/api
    body:
      properties:
        additionalLocations:
          - { location: Southeast Asia, sku: { name: Premium, capacity: 2 }, disableGateway: true }
    then:
      properties:
        additionalLocations:
          - { location: Southeast Asia, sku: { name: Premium, capacity: 2 }, disableGateway: true }
---
format: 1
test: ignores spelling and the order of zones
playbook: azure-apim-location-zones
config:
  name: api
  additional_location:
    - location: southeast asia
      zones: ["1", "2"]
      public_ip_address_id: /IPs/A
      virtual_network_configuration: [{ subnet_id: /Subnets/A }]
state:
  name: api
  id: /subscriptions/s/resourceGroups/RG/providers/Microsoft.ApiManagement/service/api
response:
  id: /subscriptions/s/resourceGroups/RG/providers/Microsoft.ApiManagement/service/api
  location: Canada Central
  sku: { name: Premium, capacity: 1 }
  properties:
    provisioningState: Succeeded
    additionalLocations:
      - location: Southeast Asia
        sku: { name: Premium, capacity: 2 }
        zones: ["2", "1"]
        publicIpAddressId: /ips/a
        virtualNetworkConfiguration: { subnetResourceId: /subnets/a }
expect: { status: in_sync }
---
format: 1
test: leaves regions alone if the config has none
playbook: azure-apim-location-zones
config: { name: api }
state:
  name: api
  id: /subscriptions/s/resourceGroups/RG/providers/Microsoft.ApiManagement/service/api
response:
  id: /subscriptions/s/resourceGroups/RG/providers/Microsoft.ApiManagement/service/api
  location: Canada Central
  sku: { name: Premium, capacity: 1 }
  properties:
    provisioningState: Succeeded
    additionalLocations: [{ location: Southeast Asia, sku: { name: Premium, capacity: 2 } }]
expect: { status: skipped }
---
format: 1
test: needs the Premium tier
playbook: azure-apim-location-zones
config: { name: api, additional_location: [{ location: southeast asia, zones: ["1", "2"] }] }
state:
  name: api
  id: /subscriptions/s/resourceGroups/RG/providers/Microsoft.ApiManagement/service/api
response:
  id: /subscriptions/s/resourceGroups/RG/providers/Microsoft.ApiManagement/service/api
  location: Canada Central
  sku: { name: Developer, capacity: 1 }
  properties: { provisioningState: Succeeded }
expect: { status: blocked, reason: this service is Developer }
---
format: 1
test: needs units that divide among the zones
playbook: azure-apim-location-zones
config:
  name: api
  additional_location: [{ location: southeast asia, zones: ["1", "2"], capacity: 3 }]
state:
  name: api
  id: /subscriptions/s/resourceGroups/RG/providers/Microsoft.ApiManagement/service/api
response:
  id: /subscriptions/s/resourceGroups/RG/providers/Microsoft.ApiManagement/service/api
  location: Canada Central
  sku: { name: Premium, capacity: 1 }
  properties: { provisioningState: Succeeded }
expect: { status: blocked, reason: "Set capacity = 4" }
