description: Enter a sales order.
publish: true
key: [customer, po_number]
input:
  customer: {type: string, required: true, example: Acme Trading}
  po_number: {type: string, required: true}
  lines:
    type: list
    required: true
    of:
      part: {type: string, required: true, example: MAT-0002}
      qty: {type: decimal, required: true, above: 0}
steps:
  - commit: {http: POST /Service.asmx}
    auth: login
    headers: {SOAPAction: SaveOrder}
    xml:
      - <s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/"><s:Body><SaveOrder>
      - <Customer>${customer}</Customer><Reference>${po_number}</Reference>
      - each: ${lines}
        xml: <Line><Part>${item.part}</Part><Qty>${item.qty}</Qty></Line>
      - </SaveOrder></s:Body></s:Envelope>
    error: //Fault/faultstring
lookup:
  - http: POST /Service.asmx
    auth: login
    xml: <s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/"><s:Body><FindOrders><Reference>${po_number}</Reference></FindOrders></s:Body></s:Envelope>
    pick:
      orders:
        path: //Orders/Order
        columns: {order_number: Number, customer: Customer, total: Total}
