package e2e

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/erpclerk/erpclerk/fixtures/demoerp"
	"github.com/erpclerk/erpclerk/fixtures/faultproxy"
)

func TestBatch(t *testing.T) {
	t.Parallel()
	d := newDemo(t, demoerp.Options{}, "")
	const good = "Orders for March\r\n\r\n客户;PO Number;物料编码;QTY\r\nAcme;007;MAT-0002;2,5\r\nNobody;B-2;MAT-0002;1\r\nAcme;007;MAT-001;1\r\nMüller GmbH;=B3;MAT-0003;4\r\n"
	folder := t.TempDir()

	_, stderr, status := d.run(t, "run", "create_sales_order", "--input", write(t, folder, "orders.csv", good+"Acme;B-4;MAT-0002;many\r\n"))
	require.Equal(t, 2, status)
	require.Contains(t, stderr, `orders.csv:8: qty: "many" is not a number`)
	require.Zero(t, d.Books().Logins)

	path := write(t, folder, "orders.csv", good)
	stdout, _, status := d.run(t, "run", "create_sales_order", "--input", path)
	require.Equal(t, 1, status)
	require.Contains(t, stdout, "orders.csv:5: failed")
	require.Len(t, d.Books().Sales, 2)
	require.Equal(t, "151.80", d.ordersOf("007")[0].Total)
	text, err := os.ReadFile(strings.TrimSuffix(path, ".csv") + ".result.csv")
	require.NoError(t, err)
	rows, err := csv.NewReader(bytes.NewReader(text[3:])).ReadAll()
	require.NoError(t, err)
	require.Equal(t, []string{"line", "customer", "po_number", "status", "order_number", "total", "reason", "run_id"}, rows[0])
	require.Equal(t, []string{"4", "Acme", "007", "succeeded", d.ordersOf("007")[0].Number, "151.80"}, rows[1][:6])
	require.Contains(t, rows[2][6], "unknown_customer")
	require.Equal(t, "'=B3", rows[3][2])

	_, _, status = d.run(t, "run", "create_sales_order", "--input", write(t, folder, "orders.csv", strings.Replace(good, "Nobody", "Acme", 1)))
	require.Zero(t, status)
	require.Len(t, d.Books().Sales, 3)
}

func TestOneRunFromTheCommandLine(t *testing.T) {
	t.Parallel()
	d := newDemo(t, demoerp.Options{}, "")
	input := write(t, t.TempDir(), "order.json", "\ufeff{\"Customer\": \"Acme\",\r\n\"lines\": [{\"part\": \"MAT-0002\", \"qty\": 0.1, \"price\": 1234567.10}]}")
	run := func(wantStatus int, more ...string) (r reply) {
		stdout, stderr, status := d.run(t, append([]string{"run", "create_sales_order", "--json", "--input", input}, more...)...)
		require.Equal(t, wantStatus, status, stdout+stderr)
		require.NoError(t, json.Unmarshal([]byte(stdout), &r))
		return r
	}
	require.Equal(t, "invalid_input", run(2).Error.Code)
	d.proxy.Once(demoSave, faultproxy.Reset)
	unknown := run(3, "--set", "po_number=1")
	stdout, _, _ := d.run(t, "runs", "--status", "unknown")
	require.Contains(t, stdout, unknown.RunID)
	stdout, _, _ = d.run(t, "runs", "show", unknown.RunID)
	require.Contains(t, stdout, "the lookup finds no record")
	_, _, status := d.run(t, "runs", "resolve", unknown.RunID, "--not-saved")
	require.Zero(t, status)
	require.Equal(t, "135802.38", run(0, "--set", "po_number=1").Output["total"])
	require.True(t, run(0, "--set", "po_number=1").Replayed)
	require.Len(t, d.Books().Sales, 1)
}

// chaosOrders is how many orders the seeded runs enter. make soak sets 1,000.
func chaosOrders(t *testing.T) int {
	count, err := strconv.Atoi(os.Getenv("CHAOS_ORDERS"))
	if err != nil {
		return 30
	}
	t.Logf("%d orders", count)
	return count
}

type batchResult struct {
	Orders []struct {
		Input  object
		Status string
		RunID  string `json:"run_id"`
		Output object
	}
}

// chaos runs one batch again and again, under faults and kills at Save, and checks every status against the books.
type chaos struct {
	*demo
	t    *testing.T
	path string

	mu      sync.Mutex
	process *os.Process
}

func newChaos(t *testing.T, orders int) *chaos {
	c := &chaos{demo: newDemo(t, demoerp.Options{}, "timeout: 8s"), t: t}
	c.binary = plainBinary
	text := "po_number,customer,part,qty\n"
	for i := range orders {
		text += fmt.Sprintf("K%05d,Acme,MAT-%04d,%d\n", i, 1+i%200, 1+i%7)
	}
	c.path = write(t, t.TempDir(), "orders.csv", text)
	return c
}

func (c *chaos) kill(w http.ResponseWriter, r *http.Request, forward func()) {
	c.mu.Lock()
	_ = c.process.Kill() // another fault may have been first
	c.mu.Unlock()
	faultproxy.Reset(w, r, forward)
}

// round runs the batch until it ends by itself, and returns the runs that are unknown and whether all orders are in.
func (c *chaos) round() (unknown map[string]string, allIn bool) {
	for {
		var stdout bytes.Buffer
		command := c.command("run", "create_sales_order", "--json", "--input", c.path)
		command.Stdout = &stdout
		c.mu.Lock()
		require.NoError(c.t, command.Start())
		c.process = command.Process
		c.mu.Unlock()
		if _ = command.Wait(); command.ProcessState.ExitCode() < 0 {
			continue
		}
		var result batchResult
		require.NoError(c.t, json.Unmarshal(stdout.Bytes(), &result))
		unknown = map[string]string{}
		for _, one := range result.Orders {
			reference := one.Input["po_number"].(string)
			stored := c.ordersOf(reference)
			require.LessOrEqual(c.t, len(stored), 1, "%s is there twice", reference)
			switch one.Status {
			case "succeeded":
				require.Len(c.t, stored, 1, reference)
				require.Equal(c.t, object{"order_number": stored[0].Number, "total": stored[0].Total}, one.Output)
			case "unknown":
				unknown[one.RunID] = reference
			default:
				require.Empty(c.t, stored, "%s is %s", reference, one.Status)
			}
		}
		return unknown, command.ProcessState.ExitCode() == 0
	}
}

// finish resolves what is still unknown after another look, as a person would, and enters the rest.
func (c *chaos) finish(orders int) {
	c.proxy.Choose(nil)
	unknown, _ := c.round()
	for run, reference := range unknown {
		require.Empty(c.t, c.ordersOf(reference), "%s is stored, and asking again did not find it", reference)
		_, stderr, status := c.run(c.t, "runs", "resolve", run, "--not-saved")
		require.Zero(c.t, status, stderr)
	}
	_, allIn := c.round()
	require.True(c.t, allIn)
	require.Len(c.t, c.Books().Sales, orders)
	c.t.Logf("%d were left for a person", len(unknown))
}

func TestRandomFaults(t *testing.T) {
	t.Parallel()
	orders := chaosOrders(t)
	c := newChaos(t, orders)
	var late sync.WaitGroup
	storedLate := func(w http.ResponseWriter, r *http.Request, forward func()) {
		late.Add(1)
		defer late.Done()
		faultproxy.StoredLate(time.Second)(w, r, forward)
	}
	faults := []faultproxy.Fault{
		faultproxy.Stored(faultproxy.Reset), faultproxy.Stored(faultproxy.Answer(502)), faultproxy.Stored(faultproxy.Answer(408)), faultproxy.Stored(faultproxy.Hang),
		faultproxy.Reset, faultproxy.Answer(503), storedLate, faultproxy.Stored(c.kill),
	}
	random, injected := rand.New(rand.NewPCG(4, 4)), 0
	c.proxy.Choose(func(_ *http.Request, body []byte) faultproxy.Fault {
		switch save := bytes.Contains(body, []byte(demoSave)); {
		case save && (injected < len(faults) || random.IntN(8) == 0):
			injected++
			return faults[injected%len(faults)]
		case random.IntN(4000) == 0:
			return c.kill
		case random.IntN(150) == 0:
			return faultproxy.Reset
		case random.IntN(500) == 0:
			c.EndLogins()
		}
		return nil
	})
	c.round()
	c.proxy.Choose(nil)
	late.Wait()
	t.Logf("%d faults at Save", injected)
	c.finish(orders)
}

func TestBatchKilledTwice(t *testing.T) {
	t.Parallel()
	orders := chaosOrders(t)
	c := newChaos(t, orders)
	saves := 0
	c.proxy.Choose(func(_ *http.Request, body []byte) faultproxy.Fault {
		if !bytes.Contains(body, []byte(demoSave)) {
			return nil
		}
		saves++
		return map[int]faultproxy.Fault{orders / 3: faultproxy.Stored(c.kill), 2 * orders / 3: c.kill}[saves]
	})
	unknown, allIn := c.round()
	require.False(t, allIn)
	missing := 0
	for _, reference := range unknown {
		if len(c.ordersOf(reference)) == 0 {
			missing++
		}
	}
	require.Positive(t, missing)
	require.Len(t, c.Books().Sales, orders-missing, "an order is missing that is not listed as unknown")
	c.finish(orders)
}
