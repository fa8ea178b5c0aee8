description: List the requests for leave.
publish: true
read_only: true
steps:
  - call: field_names
  - http: GET /api/leaves
    pick:
      leaves:
        path: data
        names: ${fields}
