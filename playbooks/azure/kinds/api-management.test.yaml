format: 1
test: reads an object that has every guarded and identifying path
playbook: azure-apim-zones
config: { zones: ["1", "2"] }
state: { id: &id /subscriptions/s/resourceGroups/RG/providers/Microsoft.ApiManagement/service/api }
response:
  id: *id
  sku: { name: Premium, capacity: 2 }
  zones: ["1", "2"]
  identity: { type: SystemAssigned }
  properties:
    provisioningState: Succeeded
    additionalLocations: null
    customProperties: { Microsoft.WindowsAzure.ApiManagement.Gateway.Protocols.Server.Http2: "False" }
    publicNetworkAccess: Enabled
    virtualNetworkConfiguration: null
    virtualNetworkType: None
expect: { status: in_sync }
---
format: 1
test: resends the settings that a PATCH would reset
playbook: azure-apim-zones
config: { zones: ["1", "2"] }
state: { id: &id /subscriptions/s/resourceGroups/RG/providers/Microsoft.ApiManagement/service/api }
response:
  id: *id
  location: West Europe
  sku: { name: Premium, capacity: 2 }
  properties:
    provisioningState: Succeeded
    customProperties: &settings
      Microsoft.WindowsAzure.ApiManagement.Gateway.Security.Ciphers.TLS_RSA_WITH_AES_128_CBC_SHA: "False"
expect: { status: repair, risks: [traffic] }
writes:
  - patch: *id
    body: { zones: ["1", "2"], properties: { customProperties: *settings } }
    then: { zones: ["1", "2"] }
