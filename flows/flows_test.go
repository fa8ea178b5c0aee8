package flows

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/erpclerk/erpclerk/fixtures/seeded"
	"github.com/erpclerk/erpclerk/internal/config"
)

func TestMain(m *testing.M) { seeded.Main(m) }

func evaluate(source string, variables Values) (string, error) {
	n, err := config.ParseYAML("test.yaml", []byte(strconv.Quote(source)))
	if err != nil {
		return "", err
	}
	known := names{}
	for name := range variables {
		known[name] = true
	}
	parsed := parseTemplate(n, known)
	if err := n.Err(); err != nil {
		return "", err
	}
	result, err := parsed.value(variables)
	return text(result), err
}

func TestExpressions(t *testing.T) {
	d := decimal.RequireFromString
	variables := Values{
		"price": d("1.50"), "date": Date("2027-01-31"), "code": "007", "none": nil, "数量": d("2"),
		"lines": []any{Values{"qty": d("0.1"), "price": d("3")}, Values{"qty": d("0.2"), "price": d("3")}},
	}
	for source, want := range map[string]string{
		"${price}": "1.50", "${price == 1.5}": "true", "${0.1 + 0.2 == 0.3}": "true", "${-price * 数量}": "-3.00", "${1 / 4}": "0.25",
		"${sum(map(lines, .qty * .price))}": "0.9", "${round(2.675, 2)}": "2.68", "${date + 30}": "2027-03-02", "${date < '2027-02-01'}": "true",
		"${code == 7}": "false", "${none ?? 'x'}": "x", "No. ${code}/${len(lines)}": "No. 007/2", "${'}' + code}": "}007", "${max(price, 10)}": "10",
		"${min(price, 10)}": "1.50", "${数量 in [1, 2]}": "true",
	} {
		got, err := evaluate(source, variables)
		assert.NoError(t, err, source)
		assert.Equal(t, want, got, source)
	}
	for source, says := range map[string]string{"${prize}": "no input", "${price": "not closed", "${1 / 0}": "division by zero", "${code * 2}": "two numbers", "${none > 1}": "two numbers"} {
		_, err := evaluate(source, variables)
		assert.ErrorContains(t, err, says, source)
	}
}

func TestArithmeticIsExact(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := rapid.Int64Range(-1e9, 1e9).Draw(t, "a"), rapid.Int64Range(0, 1e9).Draw(t, "b")
		got, err := evaluate(fmt.Sprintf("${round((a + %d.%02d) * 100, 0)}", b/100, b%100), Values{"a": decimal.New(a, -2)})
		require.NoError(t, err)
		require.Equal(t, fmt.Sprint(a+b), got)
	})
}

func TestValuesStayText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		given := rapid.StringMatching(`[${}a-c'"\\ 1+]{0,12}`).Draw(t, "given")
		got, err := evaluate("<${given}>", Values{"given": given})
		require.NoError(t, err)
		require.Equal(t, "<"+given+">", got)
	})
}

func load(t *testing.T, flow string) (*Library, error) {
	folder := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(folder, "f.yaml"), []byte(flow), 0o600))
	return Load(&config.Site{FlowFolders: []string{folder}})
}

func TestFaultsNameTheirLine(t *testing.T) {
	const reads = "read_only: true\nsteps:\n"
	for flow, says := range map[string]string{
		"":                                                        "f.yaml:1: the file is empty",
		"steps:\n\t- click: A":                                    "f.yaml:2",
		"stepz: []":                                               `f.yaml:1: unknown key "stepz"; did you mean steps?`,
		"steps:\n  - click: Save":                                 "f.yaml:2: no step is the commit",
		"steps:\n  - commit: Save":                                "f.yaml:2: nothing proves the save",
		reads + "  - commit: Save":                                "f.yaml:3: a read-only flow",
		reads + "  - click: ${lable}":                             `f.yaml:3: in ${lable}: "lable" is no input`,
		reads + "  - click: A\n    row: zero":                     "f.yaml:4: row must be",
		reads + "  - click: A\n    fill: {}":                      "f.yaml:3: one step cannot be both",
		reads + "  - fill: {A: 1, A: 2}":                          `f.yaml:3: "A" is given twice`,
		reads + "  - call: f":                                     "it calls itself",
		reads + "  - &a {click: A}\n  - *a":                       "f.yaml:4: YAML aliases",
		"key: [a]\n" + reads + "  - click: A":                     `f.yaml:1: "a" is not a required input`,
		"steps:\n  - commit: A\n  - commit: B":                    "f.yaml:3: put an expect after the commit before",
		"steps:\n  - each: ${[1]}\n    steps:\n      - commit: A": "f.yaml:4: a commit cannot be inside",
	} {
		_, err := load(t, flow)
		assert.ErrorContains(t, err, says, flow)
	}
}

func TestInputs(t *testing.T) {
	library, err := load(t, "\ufeffRead_Only: Yes\r\nsteps: []\r\n"+`input:
  code: {pattern: '\d+', default: 000123}
  count: {type: integer, min: 1, max: 9}
  size: {type: enum, values: [Small, Large]}
  rush: bool
  day: date
  price: decimal`)
	require.NoError(t, err)
	inputs := library.Flows["f"].Inputs
	checked, err := inputs.Check(Values{"Count": json.Number("3.0"), "size": "large", "rush": "是", "day": "31.01.2027", "price": "1,234.50"})
	require.NoError(t, err)
	assert.Equal(t, Values{"code": "000123", "count": "3", "size": "Large", "rush": true, "day": "2027-01-31", "price": "1234.50"}, plain(checked))

	_, problems := inputs.Problems(Values{"code": "12a", "count": "2.5", "size": "Huge", "rush": "maybe", "day": "2027-02-30", "price": json.Number("1e999999999")})
	assert.Len(t, problems, 6)
}

func TestExamplesLoad(t *testing.T) {
	folders, err := config.Folders("../examples")
	require.NoError(t, err)
	require.Len(t, folders, 6)
	for _, folder := range folders {
		site, err := config.Load(folder, func(string) (string, bool) { return "http://erp.example", true })
		require.NoError(t, err)
		library, err := Load(site)
		require.NoError(t, err)
		assert.NotEmpty(t, library.Flows, folder)
	}
}

func TestOnlyANewMatchingRecordProves(t *testing.T) {
	old, fresh := Values{"number": "1", "total": "10.00"}, Values{"number": "2", "total": "10.0"}
	r := &run{progress: Progress{Before: []Values{old}, Figures: Values{"total": "10.00"}}}
	record, _ := r.newRecord([]Values{old, fresh})
	assert.Equal(t, fresh, record)
	for _, records := range [][]Values{nil, {old}, {old, {"number": "2", "total": "11.00"}}, {fresh, {"number": "3", "total": "10.00"}}} {
		record, _ := r.newRecord(records)
		assert.Nil(t, record, records)
	}
}
