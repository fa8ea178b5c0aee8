package flows

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/expr-lang/expr/ast"
	"github.com/shopspring/decimal"

	"github.com/erpclerk/erpclerk/internal/value"
)

// exactArithmetic sends operators through operate, so that money never passes through a float. It notes unknown names too.
type exactArithmetic struct {
	known   names
	unknown string
}

func (p *exactArithmetic) Visit(node *ast.Node) {
	operation := func(operator string, left, right ast.Node) {
		ast.Patch(node, &ast.CallNode{Callee: &ast.IdentifierNode{Value: "operate"}, Arguments: []ast.Node{&ast.StringNode{Value: operator}, left, right}})
	}
	switch n := (*node).(type) {
	case *ast.IdentifierNode:
		if !p.known[n.Value] && functions[n.Value] == nil {
			p.unknown = n.Value
		}
	case *ast.UnaryNode:
		if _, literal := n.Node.(*ast.IntegerNode); n.Operator == "-" && !literal {
			operation("-", &ast.IntegerNode{}, n.Node)
		}
	case *ast.BinaryNode:
		if slices.Contains([]string{"+", "-", "*", "/", "%", "==", "!=", "<", "<=", ">", ">=", "in"}, n.Operator) {
			operation(n.Operator, n.Left, n.Right)
		}
	}
}

var functions = map[string]func(...any) (any, error){
	"operate": func(args ...any) (any, error) { return operate(text(args[0]), args[1], args[2]) },
	"sum": func(args ...any) (any, error) {
		numbers, err := numbersOf(args)
		return decimal.Sum(decimal.Zero, numbers...), err
	},
	"round": func(args ...any) (any, error) {
		numbers, err := numbersOf(append(args, 0))
		if err != nil || len(numbers) < 2 {
			return nil, errors.New("round takes a number and its decimals")
		}
		places := int32(min(numbers[1].IntPart(), 20))
		return decimal.NewFromString(numbers[0].StringFixed(places))
	},
	"abs": func(args ...any) (any, error) {
		numbers, err := numbersOf(args)
		if err != nil || len(numbers) != 1 {
			return nil, errors.New("abs takes one number")
		}
		return numbers[0].Abs(), nil
	},
	"min":   extreme(decimal.Min),
	"max":   extreme(decimal.Max),
	"today": func(...any) (any, error) { return Date(time.Now().Format(time.DateOnly)), nil },
}

func extreme(of func(decimal.Decimal, ...decimal.Decimal) decimal.Decimal) func(...any) (any, error) {
	return func(args ...any) (any, error) {
		numbers, err := numbersOf(args)
		if err != nil || len(numbers) == 0 {
			return nil, errors.New("min and max take numbers")
		}
		return of(numbers[0], numbers[1:]...), nil
	}
}

func numbersOf(args []any) ([]decimal.Decimal, error) {
	if len(args) == 1 {
		if list, ok := args[0].([]any); ok {
			args = list
		}
	}
	numbers := make([]decimal.Decimal, len(args))
	for i, arg := range args {
		var ok bool
		if numbers[i], ok = numberOf(arg); !ok {
			return nil, fmt.Errorf("%q is not a number", text(arg))
		}
	}
	return numbers, nil
}

func numberOf(v any) (decimal.Decimal, bool) {
	switch number := v.(type) {
	case decimal.Decimal:
		return number, true
	case int:
		return decimal.NewFromInt(int64(number)), true
	case float64: // a literal, whose shortest spelling is the one that was written
		return decimal.NewFromFloat(number), true
	}
	return decimal.Zero, false
}

func operate(operator string, left, right any) (any, error) {
	if list, isList := right.([]any); operator == "in" {
		if !isList && right != nil {
			return nil, errors.New("in needs a list")
		}
		return slices.ContainsFunc(list, func(item any) bool {
			same, _ := operate("==", left, item) // == cannot fail
			return same == true
		}), nil
	}
	a, leftIsNumber := numberOf(left)
	b, rightIsNumber := numberOf(right)
	order := strings.Compare(text(left), text(right))
	if leftIsNumber && rightIsNumber {
		order = a.Cmp(b)
	}
	if operator == "==" || operator == "!=" {
		return (order == 0) == (operator == "=="), nil
	}
	alike := leftIsNumber == rightIsNumber && left != nil && right != nil
	if holds, ok := map[string]bool{"<": order < 0, "<=": order <= 0, ">": order > 0, ">=": order >= 0}[operator]; ok && alike {
		return holds, nil
	}
	if date, ok := left.(Date); ok && rightIsNumber && (operator == "+" || operator == "-") {
		if operator == "-" {
			b = b.Neg()
		}
		day, _ := value.ParseISO(string(date))
		return Date(day.AddDate(0, 0, int(b.IntPart())).Format(time.DateOnly) + string(date)[len(time.DateOnly):]), nil
	}
	_, leftIsText := left.(string)
	switch {
	case operator == "+" && leftIsText:
		return text(left) + text(right), nil
	case !leftIsNumber || !rightIsNumber:
		return nil, fmt.Errorf("%q %s %q needs two numbers", text(left), operator, text(right))
	case operator == "+":
		return a.Add(b), nil
	case operator == "-":
		return a.Sub(b), nil
	case operator == "*":
		return a.Mul(b), nil
	case b.IsZero():
		return nil, errors.New("division by zero")
	case operator == "%":
		return a.Mod(b), nil
	}
	return decimal.NewFromString(a.Div(b).String()) // without the quotient's trailing zeros
}
