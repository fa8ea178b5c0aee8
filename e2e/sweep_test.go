//go:build erps

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// sweep fills every editable field of a form by the caption that read_page gave it.
type sweep struct {
	*server
	t                          *testing.T
	forms, tried, held, serial int
	noValue                    int // lookups that offer nothing to pick
}

func editable(f pageField) bool { return !f.ReadOnly && f.Kind != "file" && f.Kind != "checkboxes" }

// is tells fields apart as a caller would. Titles can change with the values, so they are left out.
func (f pageField) is(other pageField) bool {
	return f.Label == other.Label && f.Kind == other.Kind && f.Row == other.Row
}

// form sweeps the form that open brings up. A made-up value may lead the ERP to an error page; then it is opened anew.
func (w *sweep) form(name string, open func() bool) {
	if !open() {
		return
	}
	fields := w.ok("read_page", nil).Fields
	if !slices.ContainsFunc(fields, editable) {
		return
	}
	w.forms++
	w.picture(name)
	now, fresh := fields, true
	for i, f := range fields {
		if !editable(f) {
			continue
		}
		nth := len(f.among(fields[:i]))
		for {
			same, problem := f.among(now), "it is not on the form"
			if nth < len(same) && !editable(same[nth]) {
				break // an earlier value has locked it
			}
			if nth < len(same) {
				now, problem = w.field(name, same[nth], nth)
			}
			if problem == noValue {
				w.noValue++
				break
			}
			if problem == "" || fresh {
				w.count(name, f, problem)
				fresh = false
				break
			}
			open()
			now, fresh = w.ok("read_page", nil).Fields, true
		}
	}
}

const noValue = "it offers nothing"

func (w *sweep) count(name string, f pageField, problem string) {
	w.tried++
	if problem == "" {
		w.held++
	} else {
		w.t.Logf("%s: %q within %q: %s", name, f.Label, f.Within, problem)
	}
}

func (f pageField) among(fields []pageField) []pageField {
	return slices.DeleteFunc(slices.Clone(fields), func(other pageField) bool { return !f.is(other) })
}

// picture keeps a screenshot with the captions drawn on it, for a look by eye.
func (w *sweep) picture(name string) {
	if folder := os.Getenv("SWEEP_PICTURES"); folder != "" {
		write(w.t, folder, filepath.Base(strings.ReplaceAll(name, "/", " "))+".png", string(w.ok("screenshot", object{"marks": true}).PNG))
	}
}

// values are tried in turn: a caption does not say whether its field takes a text, a number or a date.
func (w *sweep) values(f pageField) []string {
	switch {
	case f.Kind == "checkbox":
		return []string{fmt.Sprint(f.Value != "true")}
	case f.Kind == "radio":
		return []string{"true"}
	case f.Kind == "multiselect" || f.Options != nil:
		return []string{f.Options[len(f.Options)-1], f.Options[0]}
	case f.Kind == "select":
		return []string{""}
	}
	w.serial++
	return []string{fmt.Sprintf("zq%d", w.serial), fmt.Sprint(1 + w.serial%9), "2027-03-25", "e", "Acme"}
}

func (w *sweep) field(name string, f pageField, nth int) (after []pageField, problem string) {
	arguments := object{"field_label": f.Label, "within": f.Within}
	if f.Row > 0 {
		arguments["row"] = f.Row
	}
	var r reply
	values := w.values(f)
	for i := 0; i < len(values) && i < 9; i++ {
		if r = w.call("fill_erp_field", with(arguments, "value", values[i])); !r.IsError || r.Error.Code == "blocked" || r.Error.Code == "ambiguous" && strings.Contains(r.Text, "captioned") {
			break
		}
		if strings.Contains(r.Error.Message, "offers no") && f.Options == nil {
			// It is a lookup. What it offers for one letter are values that it takes.
			switch i {
			case 0:
				values = []string{"", "e"}
			case 1:
				for _, candidate := range r.Error.Candidates {
					if first, _, _ := strings.Cut(candidate, " | "); !strings.HasSuffix(first, "...") {
						values = append(values, first)
					}
				}
			}
		}
	}
	after = w.ok("read_page", nil).Fields
	if r.IsError && len(values) == 2 && f.Options == nil && strings.Contains(r.Error.Message, "offers no") {
		return after, noValue
	}
	if r.IsError {
		return after, r.Error.Message
	}
	if same := f.among(after); nth >= len(same) || same[nth].Value != r.Value {
		problem = "it does not hold " + r.Value
	}
	if strings.HasPrefix(r.Value, "zq") {
		holds := func(other pageField) bool { return other.Value == r.Value && !other.ReadOnly }
		assert.LessOrEqual(w.t, len(slices.DeleteFunc(slices.Clone(after), func(other pageField) bool { return !holds(other) })), 1, "%s: another field got the value of %q", name, f.Label)
	}
	return after, problem
}

func (w *sweep) judge() {
	w.t.Logf("%d forms: %d of %d fields hold their value; %d lookups had nothing to offer", w.forms, w.held, w.tried, w.noValue)
	require.Greater(w.t, w.tried, 100)
	require.GreaterOrEqual(w.t, w.held*100, w.tried*98)
}

func newSweep(t *testing.T, erp *realERP, user string) *sweep {
	setup := erp.setup(t, "../examples/"+erp.name, user, erp.url)
	setup.binary = plainBinary
	return &sweep{server: setup.serve(t), t: t}
}

func TestSweepSQLLedger(t *testing.T) {
	t.Parallel()
	erp, err := startERP("sql-ledger") // its own: some menu items write
	require.NoError(t, err)
	w := newSweep(t, erp, "clerk1")
	menu, err := os.ReadFile("/usr/share/sql-ledger/menu.ini")
	require.NoError(t, err)
	notForms := regexp.MustCompile(`^(Logout|New Window|System--(Backup|Restore|Maintenance))`)
	for _, item := range regexp.MustCompile(`(?m)^\[([^<\n]*)\]\n((?:[^\[\n].*\n)*)`).FindAllStringSubmatch(strings.ReplaceAll(string(menu), "\r", ""), -1) {
		if strings.Contains(item[2], "action=acc_menu") || !strings.Contains(item[2], "action=") || notForms.MatchString(item[1]) {
			continue
		}
		path := strings.ReplaceAll(item[1], "--", " > ")
		w.form(path, func() bool {
			r := w.call("navigate", object{"to": path})
			return assert.False(t, r.IsError, "%s: %s", path, r.Text)
		})
	}
	w.judge()
}

func TestSweepTryton(t *testing.T) {
	t.Parallel()
	erp := need(t, tryton)
	w := newSweep(t, erp, "clerk2")
	paths := erp.sql(t, `WITH RECURSIVE menu AS (
			SELECT id, name::text path FROM ir_ui_menu WHERE parent IS NULL AND active
			UNION ALL SELECT m.id, path || ' > ' || name FROM ir_ui_menu m JOIN menu ON m.parent = menu.id WHERE active)
		SELECT DISTINCT path FROM menu JOIN ir_action_keyword k ON k.model = 'ir.ui.menu,' || menu.id WHERE path NOT LIKE 'Administration%' ORDER BY 1`)
	w.open("/#erp")
	menus := w.ok("read_page", nil).Menus
	for _, path := range paths {
		top, _, _ := strings.Cut(path, " > ")
		if !slices.Contains(menus, top) {
			continue
		}
		w.form(path, func() bool {
			w.ok("close_tab", nil)
			if w.call("navigate", object{"to": path}).IsError {
				return false // not in this user's menu
			}
			w.call("click", object{"label": "New"}) // a wizard or a report has none
			return true
		})
	}
	w.judge()
}
