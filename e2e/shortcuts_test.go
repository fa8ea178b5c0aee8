package e2e

import (
	"bytes"
	"image/color"
	"image/png"
	"net/http"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/erpclerk/erpclerk/fixtures/demoerp"
	"github.com/erpclerk/erpclerk/fixtures/faultproxy"
)

// What erpclerk does for speed must give what the long way gives.

func TestPlainBoxesFilledTogether(t *testing.T) {
	t.Parallel()
	p := newPages(t)
	s := p.serve(t)
	const later = `setTimeout(() => { c.disabled = false }, 50)`
	for _, c := range []struct{ name, second, code, posted string }{
		{"nothing listens", `B <input name=v> C <input name=v>`, "", "a,bb,c"},
		{"too long", `B <input name=v maxlength=1> C <input name=v>`, "rejected", "a,,"},
		{"not valid", `B <input name=v pattern="x+" value=x> C <input name=v>`, "rejected", "a,x,"},
		{"disabled", `B <input disabled> C <input name=v>`, "readonly", "a,"},
		{"ambiguous", `B <input name=v> B <input name=v> C <input name=v>`, "ambiguous", "a,,,"},
		{"covered", `B <input name=v><div style="position: absolute; top: 0; left: 200px; width: 400px; height: 40px; background: red"></div><p>C <input name=v>`, "blocked", "a,,"},
		{"a list", `B <select name=v><option><option>bb</select> C <input name=v>`, "", "a,bb,c"},
		{"its own listener", `B <input name=v onblur="` + later + `"> C <input id=c name=v disabled>`, "", "a,bb,c"},
		{"a listener on what loses the focus", `B <input name=v> C <input id=c name=v disabled> D <input id=d onblur="` + later + `"><script>d.focus()</script>`, "", "a,bb,c"},
		{"a listener above", `B <input name=v id=b> C <input id=c name=v disabled><script>addEventListener('input', (e) => e.target == b && ` + later + `)</script>`, "", "a,bb,c"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s.t = t
			s.open(p.add(form(`A <input name=v> ` + c.second)))
			r := s.call("fill_form", object{"fields": []object{field("A", "a"), field("B", "bb"), field("C", "c")}})
			require.Equal(t, c.code, r.Error.Code, r.Text)
			s.click("Save")
			require.Equal(t, c.posted, p.lastPost(t, "v"))
		})
	}
}

func TestTheFirstLookupRunsBesideTheForm(t *testing.T) {
	t.Parallel()
	d := newDemo(t, demoerp.Options{}, "stateless: true\ntimeout: 2m")
	replaceIn(t, filepath.Join(d.site, "site.yaml"), "separate_logins: true", "warm: 0")
	replaceIn(t, filepath.Join(d.site, "site.yaml"), "clerk-pass}", "clerk-pass}\n  - {user: manager, password: manager-pass}")
	s := d.serve(t)
	isSearch := func(r *http.Request) bool { return r.URL.Path == "/Orders.aspx" && r.Method == http.MethodPost }

	// A search is answered only once the form has its last value, so a run that asks first would never end.
	var saves atomic.Int32
	holdSearch := func() {
		filled, wasFilled := make(chan struct{}), false
		d.proxy.Choose(func(r *http.Request, body []byte) faultproxy.Fault {
			switch {
			case bytes.Contains(body, []byte(demoSave)):
				saves.Add(1)
			case wasFilled:
			case bytes.Contains(body, []byte("=77&")):
				wasFilled = true
				close(filled)
			case isSearch(r):
				return func(w http.ResponseWriter, r *http.Request, _ func()) {
					select {
					case <-filled:
					case <-r.Context().Done():
					}
					http.Redirect(w, r, r.URL.String(), http.StatusTemporaryRedirect)
				}
			}
			return nil
		})
	}
	holdSearch()
	s.ok("create_sales_order", order("Acme", "B-1", "MAT-0002 77"))
	require.Equal(t, 1, d.Books().Logins, "users see different records, so both contexts are one user's")

	holdSearch()
	require.Contains(t, s.fails("conflict", "create_sales_order", with(order("Acme", "B-1", "MAT-0002 77"), "request_id", "again")).Text, "SO-00001")
	require.EqualValues(t, 1, saves.Load())

	broken := false
	d.proxy.Choose(func(r *http.Request, _ []byte) faultproxy.Fault {
		if isSearch(r) && !broken {
			broken = true
			return faultproxy.Reset
		}
		return nil
	})
	s.fails("conflict", "create_sales_order", with(order("Acme", "B-1", "MAT-0002 1"), "request_id", "after a fault"))
	d.EndLogins()
	s.ok("create_sales_order", order("Acme", "B-2", "MAT-0002 1"))
	require.Len(t, d.Books().Sales, 2)
}

// Only one pixel of a page is drawn between pictures.
func TestTheWholeWindowIsPicturedAndTouched(t *testing.T) {
	t.Parallel()
	s, hand := handOn(t, `<body style="margin: 0; height: 3000px" onresize="document.title = 'resized'">
		<div style="position: absolute; left: 1400px; top: 800px; width: 200px; height: 200px; overflow: auto; background: #f00" onscroll="this.style.background = '#00f'"><p style="height: 900px"></div>
		<fieldset style="position: absolute; left: 900px; top: 2000px; border: 0; background: #0f0"><legend>Far</legend>Name <input style="background: #0f0"></fieldset>`)
	shows := func(arguments object, wanted color.RGBA) bool {
		picture, err := png.Decode(bytes.NewReader(s.ok("screenshot", with(arguments, "tab", hand.tab)).PNG))
		require.NoError(t, err)
		corner := picture.Bounds().Max
		return color.RGBAModel.Convert(picture.At(corner.X-20, corner.Y-10)) == wanted
	}
	require.True(t, shows(nil, color.RGBA{R: 255, A: 255}))
	hand.touch(object{"at": object{"x": 1500, "y": 900}, "scroll": 100})
	soon(t, func() bool { return shows(nil, color.RGBA{B: 255, A: 255}) }, "the wheel did not reach the box")
	require.True(t, shows(object{"within": "Far"}, color.RGBA{G: 255, A: 255}))
	require.NotContains(t, s.ok("read_page", object{"tab": hand.tab}).Text, "resized")
}
