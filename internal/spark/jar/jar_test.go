package jar

import (
	"archive/zip"
	"bytes"
	"flag"
	"hash/crc32"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/volley-hpc/volley/internal/prereq"
)

var update = flag.Bool("update", false, "rewrite volley.jar")

func TestTheJarIsBuiltFromTheSource(t *testing.T) {
	home := os.Getenv("SPARK_HOME")
	if found, _ := filepath.Glob(filepath.Join(home, "jars", "spark-sql_2.13-4.1.*.jar")); len(found) == 0 {
		prereq.Missing(t, "SPARK_HOME does not hold Spark 4.1; install conda-forge's pyspark")
	}
	javac := prereq.Program(t, "javac", "a JDK 17")
	if version, err := exec.Command(javac, "-version").Output(); err != nil || !bytes.HasPrefix(version, []byte("javac 17")) {
		prereq.Missing(t, "javac is not version 17, and others write different bytes")
	}
	built := t.TempDir()
	if err := os.CopyFS(filepath.Join(built, "META-INF"), os.DirFS("src/META-INF")); err != nil {
		t.Fatal(err)
	}
	sources, err := filepath.Glob("src/volley/*.java")
	if err != nil {
		t.Fatal(err)
	}
	args := []string{"-J-XX:TieredStopAtLevel=1", "--release", "17", "-encoding", "UTF-8", "-proc:none", "-cp", filepath.Join(home, "jars", "*"), "-d", built}
	if output, err := exec.Command(javac, append(args, sources...)...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	jar, err := pack(os.DirFS(built))
	if err == nil && *update {
		err = os.WriteFile("volley.jar", jar, 0o666)
	} else if !bytes.Equal(jar, Bytes) {
		t.Error("volley.jar is stale; run this test with -update")
	}
	if err != nil {
		t.Fatal(err)
	}
}

// pack stores files in order of name, with no times, modes or compression, which would vary.
func pack(files fs.FS) ([]byte, error) {
	var jar bytes.Buffer
	archive := zip.NewWriter(&jar)
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		contents, err := fs.ReadFile(files, name)
		if err != nil {
			return err
		}
		const firstDay = 1<<5 | 1 // 1980-01-01
		size := uint64(len(contents))
		// Java reads a stored entry only if its size comes first.
		w, err := archive.CreateRaw(&zip.FileHeader{
			Name: name, ReaderVersion: 10, CreatorVersion: 10, ModifiedDate: firstDay, //nolint:staticcheck,nolintlint // CreateRaw ignores Modified; only newer linters object
			CRC32: crc32.ChecksumIEEE(contents), CompressedSize64: size, UncompressedSize64: size,
		})
		if err == nil {
			_, err = w.Write(contents)
		}
		return err
	})
	if err == nil {
		err = archive.Close()
	}
	return jar.Bytes(), err
}
