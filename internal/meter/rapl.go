package meter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

const powercap = "/sys/class/powercap"

// zone is a counter of microjoules that wraps around.
type zone struct {
	dir         string
	last, whole uint64
}

func (z *zone) read(file string) (uint64, error) {
	text, err := os.ReadFile(filepath.Join(z.dir, file))
	if errors.Is(err, fs.ErrPermission) {
		return 0, fmt.Errorf("only root may read RAPL's counters, since they can leak what other users compute.\n"+
			"Allow it until the next boot with: sudo chmod a+r %s/intel-rapl:*/energy_uj", filepath.Dir(z.dir))
	} else if err != nil {
		return 0, err
	}
	return strconv.ParseUint(strings.TrimSpace(string(text)), 10, 64)
}

// openRAPL sums the packages and their DRAM. Cores and graphics are parts of a package, psys holds
// everything again, and the zones of intel-rapl-mmio repeat the packages. AMD's zones have Intel's name too.
func openRAPL(root string) (Meter, error) {
	root = cmp.Or(root, powercap)
	entries, _ := os.ReadDir(root)
	var zones []*zone
	var names []string
	for _, entry := range entries {
		z := &zone{dir: filepath.Join(root, entry.Name())}
		text, _ := os.ReadFile(filepath.Join(z.dir, "name"))
		name := strings.TrimSpace(string(text))
		if !strings.HasPrefix(entry.Name(), "intel-rapl:") || !strings.HasPrefix(name, "package-") && name != "dram" {
			continue
		}
		var err error
		if z.last, err = z.read("energy_uj"); err == nil {
			z.whole, err = z.read("max_energy_range_uj")
		}
		if err != nil {
			return Meter{}, err
		}
		zones, names = append(zones, z), append(names, name)
	}
	if len(zones) == 0 {
		return Meter{}, fmt.Errorf("%s has no RAPL zones; virtual machines have none, and others may need: sudo modprobe intel_rapl_msr", root)
	}
	var total uint64
	// The counters move about once a millisecond, and wrap around after some minutes at full load.
	return Meter{Name: "RAPL (" + strings.Join(names, ", ") + ")", Window: 50 * time.Millisecond, Poll: time.Second, Joules: func(context.Context) (float64, error) {
		for _, z := range zones {
			now, err := z.read("energy_uj")
			if err != nil {
				return 0, err
			}
			if total += now - z.last; now < z.last {
				total += z.whole
			}
			z.last = now
		}
		return float64(total) / 1e6, nil
	}}, nil
}
