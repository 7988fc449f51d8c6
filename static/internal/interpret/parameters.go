package interpret

import (
	"slices"
	"strconv"

	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// params leaves out the parameter that takes the instance.
func (in *interpreter) params(c *closure) (self *syntax.Node, others []*syntax.Node) {
	list := c.node.List
	if len(list) > 0 && (list[0].Has(syntax.Receiver) || in.explicitSelf && c.class != nil && !in.isStatic(c)) {
		return list[0], list[1:]
	}
	return nil, list
}

func (in *interpreter) bind(c *closure, call *invocation, sc *scope) {
	positional, named := splitArguments(call.args)
	self, params := in.params(c)
	switch {
	case self != nil && c.self != nil && (c.self.Kind != term.Name || in.isClassMethod(c)):
		in.assign(self.X, c.self, true, sc)
	case self != nil && len(positional) > 0:
		sc.self, sc.class = positional[0], c.class
		in.assign(self.X, positional[0], true, sc)
		positional = positional[1:]
	case len(params) == 0 && len(positional) > 0 && in.implicitSelf && c.node.Text == "":
		for i, arg := range positional {
			sc.own("$"+strconv.Itoa(i)).value, sc.own("_"+strconv.Itoa(i+1)).value = arg, arg
		}
		sc.own("it").value = positional[0]
	}
	if len(params) > 1 && len(positional) == 1 && positional[0].Kind == term.List && (in.results || in.bareCalls) && !params[1].Has(syntax.Rest) {
		positional = positional[0].Kids
	}
	if in.results && len(params) > 1 && len(positional) == 1 && positional[0].Kind == term.Call && !params[1].Has(syntax.Rest) {
		// One call's results are another's arguments.
		for i := 1; i < len(params); i++ {
			positional = append(slices.Clip(positional), term.New(term.Op, term.OpResult, positional[0], term.Int(i-len(params))))
		}
	}
	unclaimed := func(arg *term.Term) bool {
		return !slices.ContainsFunc(params, func(param *syntax.Node) bool { return param.X.Text == arg.Kids[0].Text })
	}
	for _, param := range params {
		var value *term.Term
		given := slices.IndexFunc(named, func(arg *term.Term) bool { return param.X != nil && arg.Kids[0].Text == param.X.Text })
		switch {
		case param.Has(syntax.Rest) && in.typed && in.classBased && len(positional) == 1 && positional[0].Kind == term.List:
			// An array may be passed for the variable arguments.
			value, positional = positional[0], nil
		case param.Has(syntax.Rest):
			value, positional = in.object(term.New(term.List, "", positional...)), nil
		case param.Has(syntax.NamedRest) && len(positional) == 1 && positional[0].Is(term.OpArgument):
			// The code under test calls it, with names that are not known.
			value, positional = positional[0], nil
		case param.Has(syntax.NamedRest):
			value, named = in.object(term.New(term.Map, "", named...)), nil
		case given >= 0:
			value = named[given].Kids[1]
			named = slices.Delete(named, given, given+1)
		case len(positional) > 0 && positional[0].Is(term.OpSpread):
			all := positional[0].Kids[0]
			value = term.IndexOf(all, term.Int(slices.Index(params, param)))
		case len(positional) > 0:
			value, positional = positional[0], positional[1:]
		case in.bareCalls && slices.ContainsFunc(named, unclaimed) && !slices.ContainsFunc(params, func(p *syntax.Node) bool { return p.Has(syntax.NamedRest) }):
			value = in.object(term.New(term.Map, "", lists.Without(named, func(arg *term.Term) bool { return !unclaimed(arg) })...))
			named = slices.DeleteFunc(named, unclaimed)
		case len(named) > 0 && param.Y == nil && in.classBased && !in.bareCalls:
			value, named = named[0].Kids[1], named[1:]
		}
		if param.Y != nil && (value == nil || value.Text == "undefined" && value.Kind == term.Null) {
			value = in.eval(param.Y, sc)
		}
		kind := param.Text
		if imported := in.starred(sc.module, kind); imported != nil {
			kind = imported.Path
		}
		if in.table.Has("runners", kind) && (value == nil || value.Kind != term.Record) {
			value = in.read(term.Named(kind, 0), call.site, sc)
		} else if value == nil {
			value = in.absent
		}
		in.assign(param.X, value, true, sc)
	}
}

func splitArguments(args []*term.Term) (positional, named []*term.Term) {
	isNamed := func(arg *term.Term) bool { return arg.Kind == term.Pair }
	if !slices.ContainsFunc(args, isNamed) {
		return args, nil
	}
	for _, arg := range args {
		if isNamed(arg) {
			named = append(named, arg)
		} else {
			positional = append(positional, arg)
		}
	}
	return positional, named
}
