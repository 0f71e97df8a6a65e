package e2e

import (
	"context"
	"encoding/csv"
	"encoding/xml"
	"errors"
	"flag"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
)

var screenshots = flag.String("screenshots", "", "a folder for pictures of the report")

// hostile is markup to a page and a formula to a spreadsheet.
const hostile = `=<img src=x onerror=alert(1)>&amp;`

const hostileProgram = `#include <cstdio>
template <typename T> struct Box {
  T values[40];
  __attribute__((noinline)) bool operator<(const Box &other) const {
    for (int i = 0; i < 40; i++)
      if (values[i] != other.values[i])
        return values[i] < other.values[i];
    return false;
  }
};
void unused(int) __asm__("</td><b>unused");
void unused(int n) { printf("%d", n); }
int main(int count, char **) {
  Box<int> a, b;
  for (int i = 0; i < 40; i++)
    a.values[i] = i * count, b.values[i] = i < 30 ? i : 99;
  printf("%d %d\n", a < b, b < a);
}
`

func passtune(t *testing.T, dir string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), filepath.Join(binDir, "passtune"), args...)
	var stderr strings.Builder
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("passtune %s: %v\n%s", args[0], err, &stderr)
	}
	return string(out)
}

func browser(t *testing.T, listen func(event any)) context.Context {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.StartTimeout(2*time.Minute))
	ctx, closeBrowser := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, _ = chromedp.NewContext(ctx, chromedp.WithListener(listen))
	t.Cleanup(closeBrowser)
	return ctx
}

// look is what the page shows.
type look struct {
	Text, Verdict, Apply  string
	Foreign               int // elements that only users' text could have made
	Overflow, VerdictTop  float64
	Page, Ink, ChartInk   float64 // lightness
	SmallestLetters       float64 // in the charts, in pixels
	Charts, Saves, Folded int
	Files                 []string
}

const looking = `(() => {
  const all = selector => [...document.querySelectorAll(selector)], light = colour => colour.match(/\d+/g).slice(0, 3).reduce((a, b) => a + +b, 0) / 765;
  return {
    Text: document.body.textContent, Verdict: all('.verdict')[0].textContent, Apply: all('.apply')[0].textContent, Foreign: all('img, script, b').length,
    Overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth, VerdictTop: all('.verdict')[0].getBoundingClientRect().top,
    Page: light(getComputedStyle(document.body).backgroundColor), Ink: light(getComputedStyle(document.body).color), ChartInk: light(getComputedStyle(all('svg text')[0]).fill),
    SmallestLetters: Math.min(...all('svg text').filter(t => t.textContent).map(t => t.getBoundingClientRect()).map(r => Math.max(r.height, r.width))),
    Charts: all('svg').length, Saves: all('a[download$=".svg"]').length, Folded: all('details > :not(summary)').filter(e => !e.checkVisibility()).length,
    Files: all('a[download]').map(a => new TextDecoder().decode(Uint8Array.from(atob(a.href.split(',')[1]), c => c.charCodeAt(0)))),
  };
})()`

func TestReportInABrowser(t *testing.T) {
	t.Parallel()
	dir, source := t.TempDir(), hostile+".cpp"
	if err := os.WriteFile(filepath.Join(dir, source), []byte(hostileProgram), 0o600); err != nil {
		t.Fatal(err)
	}
	passtune(t, dir, "tune", "--objective", "size", "--evaluations", "30", "--run", "{program} # "+hostile, source)
	passtune(t, dir, "explain", "--permutations", "3", "--budget", "2s")
	passtune(t, dir, "inject", "--pipeline", "O2", "--faults", "60", "--out", "passtune-out", source)
	passtune(t, dir, "enumerate", "--max-length", "2", source)
	passtune(t, dir, "compare", "passtune-out")

	var requests atomic.Int32
	ctx := browser(t, func(event any) {
		if sent, ok := event.(*network.EventRequestWillBeSent); ok && !strings.HasPrefix(sent.Request.URL, "data:") {
			requests.Add(1)
		}
	})
	must := func(err error) {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
	}
	must(chromedp.Do(ctx, chromedp.Navigate("file://"+filepath.Join(dir, "passtune-out", "report.html"))))
	for _, view := range []struct {
		name, media, scheme string
		width               int64
		dark                bool
	}{{"light", "screen", "light", 1000, false}, {"dark", "screen", "dark", 1000, true}, {"phone", "screen", "light", 360, false}, {"print", "print", "dark", 720, false}} {
		must(chromedp.Do(ctx, chromedp.EmulateViewport(view.width, 700)))
		scheme := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: view.scheme}}
		_, err := chromedp.Call(ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: view.media, Features: scheme})
		must(err)
		l, err := chromedp.Run(ctx, chromedp.Evaluate[look](looking))
		if must(err); *screenshots != "" {
			picture, err := chromedp.Run(ctx, chromedp.FullScreenshot(100))
			must(errors.Join(err, os.WriteFile(filepath.Join(*screenshots, view.name+".png"), picture, 0o600)))
		}
		checkLook(t, view.name, l, view.dark)
	}
	if n := requests.Load(); n != 1 {
		t.Errorf("the page makes %d requests, itself included", n)
	}
	if text := passtune(t, dir, "report", "--format", "markdown"); strings.Contains(text, "<img") || !strings.Contains(text, "&lt;img") {
		t.Errorf("Markdown has markup of the user's:\n%s", text)
	}
	rows, err := csv.NewReader(strings.NewReader(passtune(t, dir, "report", "--format", "csv"))).ReadAll()
	if err != nil || len(rows) != 31 {
		t.Errorf("the CSV has %d rows: %v", len(rows), err)
	}
}

func checkLook(t *testing.T, view string, l look, dark bool) {
	t.Helper()
	for _, want := range []string{hostile + ".cpp", "{program} # " + hostile, "</td><b>unused", "Box::operator<", "size (bytes)", "time (seconds)", "What each pass and option contributes"} {
		if !strings.Contains(l.Text, want) {
			t.Errorf("%s: the page does not show %q", view, want)
		}
	}
	for problem, is := range map[string]bool{
		"users' text has become elements":    l.Foreign > 0,
		"it scrolls sideways":                l.Overflow > 0,
		"the verdict does not come first":    !strings.HasPrefix(l.Verdict, "Tuned size: -") || l.VerdictTop > 150 || l.Apply != "sh passtune-out/rebuild.sh tuned",
		"the colours do not suit the scheme": (l.Page < 0.2) != dark || (l.Ink > 0.8) != dark || l.ChartInk != l.Ink,
		"letters are too small":              l.SmallestLetters < 9,
		"charts are missing":                 l.Charts < 8 || l.Saves != l.Charts,
		"only print unfolds all":             (l.Folded == 0) != (view == "print"),
	} {
		if is {
			l.Text, l.Files = "", nil
			t.Errorf("%s: %s: %+v", view, problem, l)
		}
	}
	for _, file := range l.Files {
		for decoder := xml.NewDecoder(strings.NewReader(file)); ; {
			if _, err := decoder.Token(); errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				t.Fatalf("a saved chart is not XML: %v", err)
			}
		}
	}
}
