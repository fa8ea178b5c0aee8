package browser

import (
	"os/exec"
	"runtime"
)

// LacksChineseFonts reports whether Chromium would find none. Only Linux comes without.
func LacksChineseFonts() bool {
	found, _ := exec.Command("fc-list", ":lang=zh").Output() // without fontconfig there are no fonts at all
	return runtime.GOOS == "linux" && len(found) == 0
}
