package search

import (
	"maps"
	"slices"
	"strings"

	"github.com/passtune/passtune/internal/recipe"
)

// Cleaner shortens a recipe by trying it without groups of its passes and
// options, and halving the groups that turn out to be needed. It goes round until
// no single pass or option can go.
type Cleaner struct {
	whole   recipe.Recipe
	parts   []recipe.Part
	removed map[int]bool
	version int // of removed
	todo    [][]int
	open    []attempt
	needed  map[int]int // the version at which a part was last found to be needed
}

type attempt struct {
	group   []int
	version int
}

// NewCleaner starts on r. With keepLevel, the level's own passes stay unless they
// rarely do anything.
func NewCleaner(r recipe.Recipe, keepLevel bool) *Cleaner {
	c := &Cleaner{whole: r, parts: r.Parts(), removed: map[int]bool{}, needed: map[int]int{}, version: 1}
	var rare, passes, options []int
	for i, part := range c.parts {
		switch {
		case part.Option:
			options = append(options, i)
		case part.RarelyActive():
			rare = append(rare, i)
		case !keepLevel || strings.HasPrefix(part.Tag, addedTag):
			passes = append(passes, i)
		}
	}
	if len(rare) > 0 {
		c.todo = append(c.todo, rare)
	}
	// Late passes go first: trying without them reuses the most work.
	slices.Reverse(passes)
	c.todo = slices.AppendSeq(c.todo, slices.Chunk(passes, 2))
	c.todo = slices.AppendSeq(c.todo, slices.Chunk(options, 1))
	return c
}

func (c *Cleaner) without(group []int) recipe.Recipe {
	return c.whole.Without(func(i int) bool { return c.removed[i] || slices.Contains(group, i) }).Compact()
}

// Propose returns a shorter recipe to try, or false if there is none until more
// results are in. With none open either, the cleaning is done.
func (c *Cleaner) Propose() (recipe.Recipe, bool) {
	if len(c.todo) == 0 && len(c.open) == 0 {
		for _, i := range slices.Backward(slices.Sorted(maps.Keys(c.needed))) {
			if c.needed[i] != c.version && !c.removed[i] {
				c.todo = append(c.todo, []int{i})
			}
		}
	}
	for len(c.todo) > 0 {
		a := attempt{c.todo[0], c.version}
		c.todo = c.todo[1:]
		if r := c.without(a.group); r.Safe() {
			c.open = append(c.open, a)
			return r, true
		}
		c.keep(a)
	}
	return recipe.Recipe{}, false
}

// Observe takes the verdict on the oldest open proposal, and reports whether that
// is now the shortest recipe.
func (c *Cleaner) Observe(asGood bool) bool {
	a := c.open[0]
	c.open = c.open[1:]
	switch {
	case asGood && a.version == c.version:
		for _, i := range a.group {
			c.removed[i] = true
		}
		c.version++
		return true
	case asGood: // but something else has gone since, which may have done the same job
		c.todo = slices.Insert(c.todo, 0, a.group)
	default:
		c.keep(a)
	}
	return false
}

// keep notes that a group cannot go as a whole.
func (c *Cleaner) keep(a attempt) {
	if half := len(a.group) / 2; half > 0 {
		c.todo = append(c.todo, a.group[:half], a.group[half:])
	} else {
		c.needed[a.group[0]] = a.version
	}
}
