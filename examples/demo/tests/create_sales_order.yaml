- name: three lines
  input:
    customer: Acme Trading
    po_number: T-${unique}
    order_date: 2027-01-31
    warehouse: 主仓库
    lines:
      - {part: MAT-0002, qty: 5}
      - {part: MAT-001, qty: 3}
      - {part: MAT-0105, qty: 12, price: 62.50}
  output: {total: 1250.15}
- name: an unknown customer is refused
  input:
    customer: Nobody
    po_number: T-${unique}
    lines: [{part: MAT-0002, qty: 1}]
  error: unknown_customer
