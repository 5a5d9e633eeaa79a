package bench

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"cozystack-exporter/test/lab"
)

// each joins what a format gives for the numbers below a count.
func each(count int, format func(i int) string) string {
	var text strings.Builder
	for i := range count {
		text.WriteString(format(i))
	}
	return text.String()
}

// savedRelease is a line of JSON for a release that is not Ready.
func savedRelease(name, message, spec string) string {
	return fmt.Sprintf(`{"apiVersion": "helm.toolkit.fluxcd.io/v2", "kind": "HelmRelease", `+
		`"metadata": {"namespace": "tenant-a", "name": %q}, "spec": {%s}, `+
		`"status": {"conditions": [{"type": "Ready", "status": "False", "message": %q}]}}`+"\n", name, spec, message)
}

func waiter(name string, dependencies ...string) string {
	return savedRelease(name, "dependency 'tenant-a/"+dependencies[0]+"' is not ready",
		`"dependsOn": [{"name": "`+strings.Join(dependencies, `"}, {"name": "`)+`"}]`)
}

// shapes are those in which the work could grow with the square of the releases.
func shapes() map[string]func(count int) string {
	return map[string]func(int) string{
		"stuck-apps": func(count int) string {
			return each(count, func(i int) string {
				const timeout = "Helm install failed: timeout waiting for: " +
					"[StatefulSet/tenant-a/app%d status: 'InProgress']"
				return savedRelease(fmt.Sprint("app", i), fmt.Sprintf(timeout, i), "") +
					each(3, func(pod int) string {
						return fmt.Sprintf("tenant-a app%d-%d 0/1 CrashLoopBackOff 9 3d\n", i, pod)
					})
			})
		},
		"one-cycle": func(count int) string {
			return each(count, func(i int) string { return waiter(fmt.Sprint("r", i), fmt.Sprint("r", (i+1)%count)) })
		},
		// Each root blocks one waiter, and all after it.
		"roots-and-waiters": func(count int) string {
			return each(count/2, func(i int) string {
				root := fmt.Sprint("root", i)
				needs := []string{root, fmt.Sprint("w", i-1)}[:min(i+1, 2)]
				return savedRelease(root, "Helm install failed: execution error at (a)", "") +
					waiter(fmt.Sprint("w", i), needs...)
			})
		},
	}
}

func BenchmarkShapes(b *testing.B) {
	exporter := build(b)
	for _, name := range slices.Sorted(maps.Keys(shapes())) {
		b.Run(name, func(b *testing.B) {
			cpu := func(count int) float64 {
				file := lab.WriteFile(b, b.TempDir(), "dump", shapes()[name](count))
				return median(3, func(int) float64 {
					cmd := exporter.Command("--from-file=" + file)
					judgePeakMiB(b, cmd, 1)
					return (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
				})
			}
			small, large := cpu(1000), cpu(10000)
			figures{"1000-cpu-s": small, "10000-cpu-s": large, "times": large / small}.report(b)
		})
	}
}

// BenchmarkHeavyFiles gives the exporter 1 GiB, and inputs at and past its limits.
func BenchmarkHeavyFiles(b *testing.B) {
	const object = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n"
	large := func(first, count int) string {
		values := `"values": {"a": "` + strings.Repeat("x", 4<<10) + `"}`
		return `{"apiVersion": "v1", "kind": "List", "items": [` + strings.TrimSuffix(each(count, func(i int) string {
			return savedRelease(fmt.Sprint("r", first+i), "Helm install failed", values) + ","
		}), ",") + "]}"
	}
	rows := func(count int) string {
		return each(count, func(i int) string {
			return fmt.Sprintf("tenant-%d r%d 3d False Helm install failed: %0200d\n", i%1000, i, i)
		})
	}
	exporter := build(b)
	for _, c := range []struct {
		name        string
		exit, files int
		content     func(file int) string
	}{
		{"newlines-30MiB", 3, 1, func(int) string { return strings.Repeat("\n", 30<<20) }},
		{"objects-520MiB", 3, 5, func(file int) string { return large(file*25000, 25000) }},
		{"json-120MiB", 1, 1, func(int) string { return large(0, 28800) }},
		{"file-129MiB", 3, 1, func(int) string { return strings.Repeat("x", 129<<20) }},
		{"rows-at-the-limit", 1, 1, func(int) string { return rows(50_000) }},
		{"rows-past-the-limit", 3, 1, func(int) string { return rows(110_000) }},
		{"dense-yaml-7MiB", 3, 1, func(int) string { return object + "data: [" + strings.Repeat("1,", 7<<19) + "]" }},
		{"dense-yaml-at-the-limit", 3, 1, func(int) string {
			return object + "data: [&a '*'," + strings.Repeat("a: b,", 299_000) + "]"
		}},
		{"nested-lists", 3, 1, func(int) string {
			return strings.Repeat(`{"items":[`, 4000) + strings.Repeat("]}", 4000)
		}},
		{"alias-of-itself", 3, 1, func(int) string { return object + "data: &a [*a]" }},
	} {
		b.Run(c.name, func(b *testing.B) {
			dir := b.TempDir()
			for file := range c.files {
				lab.WriteFile(b, dir, fmt.Sprint("dump", file), c.content(file))
			}
			const capped = `ulimit -d 1048576; exec "$0" --output=json $(printf -- '--from-file=%s ' "$1"/*)`
			f := figures{}
			f["s"] = seconds(func() {
				f["peak-MiB"] = judgePeakMiB(b, lab.Command("sh", "-c", capped, string(exporter), dir), c.exit)
			})
			f.report(b)
		})
	}
}
