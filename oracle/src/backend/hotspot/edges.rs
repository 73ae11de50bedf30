//! The edge counters of a JDK that `fuzz/build-jdk` made. `fuzz/jdk/counters.c` describes the files.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;

use super::jvm::Jvm;
use crate::model::{EdgeMap, Error, Function};
use crate::process::{capture, files, scratch_folder, tool};

/// The variable that makes a JVM share its counters, and the name of the files in its working folder.
pub(super) const VARIABLE: (&str, &str) = ("JITFUZZ_EDGES", "edges");
const COUNTERS: &str = "edges.counters";
const PLACES: &str = "edges.places";
/// Beside `libjvm.so`: each function's address, file and name, in the order of the addresses.
const FUNCTIONS: &str = "jitfuzz-functions.tsv";

/// One JVM's counters.
pub(super) struct Counters {
    file: File,
    offset: u64,
    count: usize,
}

impl Counters {
    /// Those of the JVM that works in this folder. A stock JDK has none.
    pub(super) fn open(folder: &Path) -> Result<Option<Self>, Error> {
        let places = folder.join(PLACES);
        if !places.exists() {
            return Ok(None);
        }
        let mut lines = BufReader::new(File::open(&places).map_err(Error::at(&places))?)
            .lines()
            .map_while(Result::ok);
        let offset = hexadecimal(&places, &lines.nth(1).unwrap_or_default())?;
        let path = folder.join(COUNTERS);
        let file = File::options()
            .read(true)
            .write(true)
            .open(&path)
            .map_err(Error::at(path))?;
        Ok(Some(Self {
            file,
            offset,
            count: lines.count(),
        }))
    }

    /// Gives the positions of those that are not zero, and sets them to zero. The JVM's compilers must be idle.
    pub(super) fn take(&mut self) -> Result<Vec<u32>, Error> {
        let mut counters = vec![0; self.count];
        let mut take = || -> io::Result<()> {
            self.file.seek(SeekFrom::Start(self.offset))?;
            self.file.read_exact(&mut counters)?;
            self.file.seek(SeekFrom::Start(self.offset))?;
            self.file.write_all(&vec![0; self.count])
        };
        take().map_err(Error::at(COUNTERS))?;
        Ok((0..)
            .zip(counters)
            .filter(|it| it.1 != 0)
            .map(|it| it.0)
            .collect())
    }
}

/// Starts a JVM to ask where its counters are.
pub(super) fn map(jvm: &Jvm) -> Result<Option<EdgeMap>, Error> {
    let folder = scratch_folder()?;
    let mut java = tool(jvm.jdk.java());
    java.current_dir(&folder)
        .env(VARIABLE.0, VARIABLE.1)
        .args(["-Xint", "-version"]);
    capture(&mut java, super::jvm::PROBE_TIME)?;
    let file = folder.path().join(PLACES);
    let Ok(places) = fs::read_to_string(&file) else {
        return Ok(None);
    };
    let mut places = places.lines();
    let table = Path::new(places.next().unwrap_or_default()).with_file_name(FUNCTIONS);
    let addresses = places.skip(1).map(|line| hexadecimal(&file, line));
    join(
        &addresses.collect::<Result<Vec<_>, _>>()?,
        &table,
        &files::read_text(&table)?,
    )
    .map(Some)
}

/// Gives each counter to the last function that starts at or before its address.
fn join(addresses: &[u64], file: &Path, table: &str) -> Result<EdgeMap, Error> {
    let mut symbols = Vec::new();
    for line in table.lines() {
        let [address, source, name] = Vec::from_iter(line.splitn(3, '\t'))[..] else {
            return Err(Error::damaged(
                file,
                format!("`{line}` is no address, file and name"),
            ));
        };
        symbols.push((hexadecimal(file, address)?, source, name));
    }
    let mut map = EdgeMap::default();
    let mut previous = None;
    for (counter, address) in addresses.iter().enumerate() {
        let Some(symbol) = symbols
            .partition_point(|(start, ..)| start <= address)
            .checked_sub(1)
        else {
            return Err(Error::damaged(file, "it is not of this libjvm.so"));
        };
        match map.functions.last_mut() {
            Some(function) if previous == Some(symbol) => function.counters.end += 1,
            _ => map.functions.push(Function {
                file: symbols[symbol].1.into(),
                name: symbols[symbol].2.into(),
                counters: counter..counter + 1,
            }),
        }
        previous = Some(symbol);
    }
    Ok(map)
}

fn hexadecimal(file: &Path, text: &str) -> Result<u64, Error> {
    u64::from_str_radix(text, 16)
        .map_err(|_| Error::damaged(file, format!("`{text}` is no hexadecimal number")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_counter_belongs_to_the_function_around_its_address() {
        let table = "10\topto/a.cpp\tA::f(int)\n20\tgc/b.cpp\tB::g()\n30\tc1/c.cpp\tC::h()\n";
        let map = join(&[0x30, 0x10, 0x1f], "table".as_ref(), table).unwrap();
        let found: Vec<_> = map
            .functions
            .iter()
            .map(|it| (&*it.file, &*it.name, it.counters.clone()))
            .collect();
        assert_eq!(
            found,
            [
                ("c1/c.cpp", "C::h()", 0..1),
                ("opto/a.cpp", "A::f(int)", 1..3)
            ]
        );
        assert!(join(&[0x5], "table".as_ref(), table).is_err());
    }

    #[test]
    fn taking_the_counters_clears_them_and_spares_their_neighbours() {
        let folder = scratch_folder().unwrap();
        fs::write(folder.path().join(PLACES), "libjvm.so\n1\n10\n20\n").unwrap();
        fs::write(folder.path().join(COUNTERS), [9, 0, 2, 9]).unwrap();
        let mut counters = Counters::open(folder.path()).unwrap().unwrap();
        assert_eq!(counters.take().unwrap(), [1]);
        assert_eq!(
            fs::read(folder.path().join(COUNTERS)).unwrap(),
            [9, 0, 0, 9]
        );
    }
}
