description: The names of the leave form's fields. Run it with refresh after the form has changed.
read_only: true
cache: 12h
steps:
  - http: GET /api/fields
    pick:
      fields:
        path: data
        columns: {id: id, name: label}
