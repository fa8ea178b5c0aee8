package e2e

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"
)

const us = "erpclerk"

func millis(d time.Duration) float64 { return d.Seconds() * 1000 }

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// medians times the runners in turns of ten, so that a slow minute of the machine hits them alike. It gives milliseconds.
func medians(rounds int, runners map[string]func(turn int)) map[string]float64 {
	times, middle := map[string][]float64{}, map[string]float64{}
	for first := 0; first < rounds; first += 10 {
		for name, run := range runners {
			for turn := first; turn < min(rounds, first+10); turn++ {
				start := time.Now()
				run(turn)
				times[name] = append(times[name], millis(time.Since(start)))
			}
		}
	}
	for name, all := range times {
		middle[name] = median(all)
	}
	return middle
}

// report prints figures of which less is better, and how many times ours goes into the best of the others.
func report(title, unit string, target float64, figures map[string]float64) {
	best, all := math.Inf(1), []string{fmt.Sprintf("%s %.4g", us, figures[us])}
	for _, name := range slices.Sorted(maps.Keys(figures)) {
		if name != us {
			best, all = min(best, figures[name]), append(all, fmt.Sprintf("%s %.4g", name, figures[name]))
		}
	}
	verdict := ""
	if target > 0 {
		verdict = fmt.Sprintf("%s %gx", map[bool]string{true: "meets", false: "MISSES"}[best/figures[us] >= target], target)
	}
	fmt.Printf("\n=> %-42s %6.2fx  %-12s %s: %s\n", title, best/figures[us], verdict, unit, strings.Join(all, ", "))
}
