package snapshots

import (
	"strings"
	"testing"
)

func TestIs(t *testing.T) {
	for want, files := range map[bool]string{
		true: `a.snap src/__snapshots__/a.test.js.snap src/__snapshots__/page.html x/__image_snapshots__/a.png
			Tests/__Snapshots__/ViewTests/testA.1.png report/testdata/march.golden out.GOLDEN testdata/golden/a.txt
			testdata/golden/gen/a.go tests/golden/a.json tests/golden/expected.js src/test/resources/golden/a.xml
			test/goldens/button.png test/golden_files/a.txt a.snap.txt a.golden.json docs/api.snapshot.json Orders.Total.approved.txt
			testdata/out.golden.go tests/Gen.approved.cs e2e/cart.spec.ts-snapshots/a-linux.png
			tests/__snapshots__/test_a.ambr Shop.Tests/Cart.Total.verified.txt src/snapshots/crate__parse.snap`,
		false: `golden_retriever.ts src/vm.snapshot.ts src/golden/ratio.ts golden/notes.txt assets/golden/dog.png
			snapshot_service.ts snapshot.json golden.txt snap/snapcraft.yaml src/a.snapshot.test.ts
			tests/a.snapshot.test.ts tests/golden/golden_test.go tests/golden/test_render.py tests/golden/conftest.py
			Orders.Total.received.txt src/snapshots/a.snap.new src/.lib.rs.pending-snap a.snap.orig
			x/__image_snapshots__/__diff_output__/a.png node_modules/a/__snapshots__/a.snap vendor/a/testdata/a.golden
			db-snapshots/a.sql users.verified.json src/order.approved.ts src/Card.snapshot.vue`,
	} {
		for file := range strings.FieldsSeq(files) {
			if Is(file) != want {
				t.Errorf("Is(%q) = %v", file, !want)
			}
		}
	}
}

func TestAcceptedByCommand(t *testing.T) {
	for want, commands := range map[bool][]string{
		true: {
			"jest -u", "jest src --updateSnapshot", "jest --update-snapshot", "vitest run -u", "vitest --update",
			"npm test -- -u", "npm t -- -u", "npm run test:unit -- --updateSnapshot", "yarn test -u", "pnpm -r test -u",
			"bun test --update-snapshots", "deno test -- --update", "npm run update-snapshots", "nx test web -u",
			"playwright test --update-snapshots", "playwright test --update-snapshots=all", "playwright test -u",
			"pytest --snapshot-update", "pytest --inline-snapshot=create,fix", "pytest --force-regen", "pytest --update-goldens",
			"cargo insta accept", "cargo insta test --accept", "cargo-insta approve", "go test ./... -update",
			"go test -update=true .", "go test . -args -update-golden", "gotestsum -- -update", "report.test -update",
			"loki update", "loki approve", "backstop approve", "chromatic --auto-accept-changes",
			"chromatic --auto-accept-changes=main", "flutter test --update-goldens", "node --test --test-update-snapshots",
			"make update-golden", "make test UPDATE_GOLDEN=1", "mvn test -DupdateSnapshot=true", "phpunit -d --update-snapshots",
		},
		false: {
			"", "jest", "jest --ci", "jest --updateSnapshot=false", "jest -t update", "jest -u --help", "git push -u origin main",
			"npm update", "npm install -u jest", "npm run build -- -u", "npm test", "npm run update-db-snapshot", "sort -u",
			"playwright test --update-snapshots=none", "playwright test --update-snapshots missing", "pytest -k snapshot_update",
			"pytest --inline-snapshot=report", "cargo update", "cargo insta test", "cargo insta reject", "cargo test accept",
			"go get -u ./...", "go test -run TestUpdate", "go test -update=false", "go run . -update", "loki test",
			"backstop test", "chromatic", "make test UPDATE_GOLDEN=0", "make snapshot", "mvn -U test", "mvn --update-snapshots test",
			"node script.js -u", "go test -run update",
		},
	} {
		for _, command := range commands {
			if AcceptedByCommand(strings.Fields(command)) != want {
				t.Errorf("AcceptedByCommand(%q) = %v", command, !want)
			}
		}
	}
}

func TestAcceptedByVariable(t *testing.T) {
	for want, assignments := range map[bool]string{
		true: `INSTA_UPDATE=1 INSTA_UPDATE=always UPDATE_GOLDEN=1 UPDATE_GOLDENS=true GOLDEN_UPDATE=1 UPDATE_SNAPSHOTS=1
			UPDATE_SNAPS=true SNAPSHOT_UPDATE=yes REGENERATE_GOLDEN_FILES=1 UPDATE_EXPECT=1 TRYBUILD=overwrite
			GOLDEN=update SNAPSHOTS=overwrite`,
		false: `INSTA_UPDATE=no INSTA_UPDATE=new UPDATE_GOLDEN=0 UPDATE_GOLDEN= UPDATE_SNAPSHOTS=false CI=1
			SNAPSHOT_UPDATE_INTERVAL=5 GOLDEN_DIR=x NO_UPDATE_NOTIFIER=1 NO_UPDATE_SNAPSHOTS=1 TRYBUILD=wip
			TEST=update_golden UPDATE=snapshot SNAPSHOT=1`,
	} {
		for assignment := range strings.FieldsSeq(assignments) {
			if name, value, _ := strings.Cut(assignment, "="); AcceptedByVariable(name, value) != want {
				t.Errorf("AcceptedByVariable(%s) = %v", assignment, !want)
			}
		}
	}
}
