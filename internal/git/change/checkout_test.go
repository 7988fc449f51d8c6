package change

import (
	"io/fs"
	"testing"
)

func TestASparseWorkTreeIsWhole(t *testing.T) {
	c := newCheckout(t)
	for _, name := range []string{"top.txt", "a/in/kept.txt", "a/out/deep/left.txt", "b/left.txt"} {
		c.write(name, name)
	}
	c.commit("base")
	c.git("sparse-checkout", "set", "a/in")
	c.write("a/in/kept.txt", "edited")
	diff := c.load(Spec{})
	c.equal([]string{"a/in/kept.txt"}, diff.Paths)
	c.equal("edited", c.text(diff.After, "a/in/kept.txt"))
	c.equal("b/left.txt", c.text(diff.After, "b/left.txt"))
	found, err := fs.Glob(diff.After, "a/*/*")
	c.equal(nil, err)
	c.equal([]string{"a/in/kept.txt", "a/out/deep"}, found)
}
