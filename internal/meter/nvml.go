package meter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/ebitengine/purego"
)

// openNVML reads one GPU's total, which Volta and later have. The driver updates it about ten times a second.
func openNVML(which string) (Meter, error) {
	index, err := strconv.ParseUint(cmp.Or(which, "0"), 10, 32)
	if err != nil {
		return Meter{}, fmt.Errorf("--meter nvml:%s: give the GPU's number, as nvidia-smi shows it", which)
	}
	library, err := purego.Dlopen("libnvidia-ml.so.1", purego.RTLD_NOW)
	if err != nil {
		return Meter{}, errors.New("there is no libnvidia-ml.so.1, which comes with NVIDIA's driver")
	}
	var (
		start   func() int32
		find    func(index uint32, device *uintptr) int32
		energy  func(device uintptr, millijoules *uint64) int32
		explain func(status int32) string
	)
	for name, function := range map[string]any{
		"nvmlInit_v2": &start, "nvmlDeviceGetHandleByIndex_v2": &find, "nvmlDeviceGetTotalEnergyConsumption": &energy, "nvmlErrorString": &explain,
	} {
		address, err := purego.Dlsym(library, name)
		if err != nil {
			return Meter{}, fmt.Errorf("this NVML is too old: it lacks %s", name)
		}
		purego.RegisterFunc(function, address)
	}
	name := fmt.Sprint("NVML (GPU ", index, ")")
	check := func(status int32) error {
		if status == 0 {
			return nil
		}
		return fmt.Errorf("%s: %s", name, explain(status))
	}
	var device uintptr
	if err = check(start()); err == nil {
		err = check(find(uint32(index), &device))
	}
	return Meter{Name: name, Window: time.Second, Joules: func(context.Context) (float64, error) {
		var millijoules uint64
		err := check(energy(device, &millijoules))
		return float64(millijoules) / 1e3, err
	}}, err
}
