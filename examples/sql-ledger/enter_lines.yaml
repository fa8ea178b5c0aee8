description: Shared steps, which fill the lines of the order on the page. Not for use alone.
read_only: true
input:
  lines:
    type: list
    of: {part: string, qty: decimal, price: decimal}
steps:
  - each: ${lines}
    steps:
      - row: new
        fill:
          Number: ${item.part}
          Qty: ${item.qty}
      - click: Update
      # A code that is part of others opens a list.
      - if: Select items
        steps:
          - row:
              Number: ${item.part}
            fill: {Select: true}
          - click: Continue
      # Only now, since picking from that list resets the price.
      - row: ${index}
        fill:
          Price: ${item.price}
  - if: ${lines[-1].price}
    steps:
      - click: Update
