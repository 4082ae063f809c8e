//! Refuses a damaged file before the parser sees it, because that allocates whatever a list's size asks for.

use ddc_dex::DEX_HEADER_SIZE;
use ddc_dex::reader::Cursor;

const CHECKSUM: usize = 8;
const FILE_SIZE: usize = 0x20;
const MAP: usize = 0x34;
const PROTOS: Table = Table { header: 0x48, row: 12 };
const CLASSES: Table = Table { header: 0x60, row: 32 };
const OTHER_TABLES: [Table; 4] = [
    Table { header: 0x38, row: 4 },
    Table { header: 0x40, row: 4 },
    Table { header: 0x50, row: 8 },
    Table { header: 0x58, row: 8 },
];
const CALL_SITES: u16 = 7;

struct Table {
    /// Where the header has its size and offset.
    header: usize,
    row: usize,
}

pub(super) fn check(bytes: &[u8]) -> Result<(), &'static str> {
    let file = File(bytes);
    if bytes.len() < DEX_HEADER_SIZE || !bytes.starts_with(b"dex\n") {
        return Err("it is not a DEX file");
    }
    let covered = file.word(FILE_SIZE).and_then(|size| bytes.get(CHECKSUM + 4..size));
    if file.word(CHECKSUM) != Some(simd_adler32::adler32(&covered.ok_or("it was cut short")?) as usize) {
        return Err("its checksum is wrong");
    }
    file.lists_fit().ok_or("a list in it is longer than the file")
}

struct File<'a>(&'a [u8]);

impl File<'_> {
    fn word(&self, at: usize) -> Option<usize> {
        Cursor::at(self.0, at).u4().map(|word| word as usize)
    }

    fn fits(&self, at: usize, size: usize) -> Option<()> {
        (at.checked_add(size)? <= self.0.len()).then_some(())
    }

    fn rows(&self, count: usize, start: usize, row: usize) -> Option<impl Iterator<Item = usize>> {
        self.fits(start, count * row).map(|()| (0..count).map(move |index| start + index * row))
    }

    fn table(&self, table: &Table) -> Option<impl Iterator<Item = usize>> {
        self.rows(self.word(table.header)?, self.word(table.header + 4)?, table.row)
    }

    /// Reads the size of a list whose items take at least a byte each.
    fn size(&self, cursor: &mut Cursor) -> Option<usize> {
        let size = usize::try_from(cursor.read_uleb128()?).ok()?;
        self.fits(cursor.pos, size).map(|()| size)
    }

    fn lists_fit(&self) -> Option<()> {
        OTHER_TABLES.iter().try_for_each(|table| self.table(table).map(drop))?;
        self.table(&PROTOS)?.try_for_each(|proto| self.type_list(self.word(proto + 8)?))?;
        for class in self.table(&CLASSES)? {
            self.type_list(self.word(class + 12)?)?;
            self.members(self.word(class + 24)?)?;
        }
        let map = self.word(MAP)?;
        for section in self.rows(self.word(map)?, map + 4, 12)? {
            if Cursor::at(self.0, section).u2()? == CALL_SITES {
                for site in self.rows(self.word(section + 4)?, self.word(section + 8)?, 4)? {
                    self.size(&mut Cursor::at(self.0, self.word(site)?))?;
                }
            }
        }
        Some(())
    }

    fn type_list(&self, at: usize) -> Option<()> {
        if at == 0 { Some(()) } else { self.fits(at, 2 * self.word(at)?) }
    }

    fn members(&self, at: usize) -> Option<()> {
        if at == 0 {
            return Some(());
        }
        let cursor = &mut Cursor::at(self.0, at);
        let fields = self.size(cursor)? + self.size(cursor)?;
        let methods = self.size(cursor)? + self.size(cursor)?;
        (0..2 * fields).try_for_each(|_| cursor.read_uleb128().map(drop))?;
        (0..methods).try_for_each(|_| {
            let (_index, _flags) = (cursor.read_uleb128()?, cursor.read_uleb128()?);
            self.handlers(cursor.read_uleb128()? as u32 as usize)
        })
    }

    fn handlers(&self, code: usize) -> Option<()> {
        let tries = if code == 0 { 0 } else { usize::from(Cursor::at(self.0, code + 6).u2()?) };
        if tries > 0 {
            let instructions = 2 * self.word(code + 12)?.next_multiple_of(2);
            self.size(&mut Cursor::at(self.0, code + 16 + instructions + 8 * tries))?;
        }
        Some(())
    }
}
