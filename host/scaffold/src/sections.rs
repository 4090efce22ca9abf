//! A module or component as a list of sections, to change a few and copy the rest as they are.

use anyhow::{Context, Result};
use wasm_encoder::{Encode, SectionId};
use wasmparser::BinaryReader;

const HEADER_BYTES: usize = 8;

pub(crate) struct Sections {
    header: Vec<u8>,
    /// The ID and contents of each.
    sections: Vec<(u8, Vec<u8>)>,
}

impl Sections {
    pub(crate) fn parse(binary: &[u8]) -> Result<Self> {
        let mut reader = BinaryReader::new(binary, 0);
        let (header, mut sections) = (reader.read_bytes(HEADER_BYTES)?.to_vec(), Vec::new());
        while !reader.eof() {
            sections.push((reader.read_u8()?, sized(&mut reader)?.to_vec()));
        }
        Ok(Self { header, sections })
    }

    pub(crate) fn encode(self) -> Vec<u8> {
        let mut binary = self.header;
        for (id, contents) in self.sections {
            binary.push(id);
            contents.encode(&mut binary);
        }
        binary
    }

    pub(crate) fn all_mut(&mut self, id: u8) -> impl Iterator<Item = &mut Vec<u8>> {
        let matching = self
            .sections
            .iter_mut()
            .filter(move |section| section.0 == id);
        matching.map(|section| &mut section.1)
    }

    pub(crate) fn insert_after(
        &mut self,
        earlier: SectionId,
        id: SectionId,
        contents: Vec<u8>,
    ) -> Result<()> {
        self.sections
            .insert(self.position(earlier)? + 1, (id.into(), contents));
        Ok(())
    }

    pub(crate) fn replace(&mut self, id: SectionId, section: impl Encode) -> Result<()> {
        let (position, mut bytes) = (self.position(id)?, Vec::new());
        section.encode(&mut bytes);
        self.sections[position].1 = sized(&mut BinaryReader::new(&bytes, 0))?.to_vec();
        Ok(())
    }

    pub(crate) fn push_entry(&mut self, id: SectionId, entry: &[u8]) -> Result<()> {
        self.change_entries(id, |count, entries| (count + 1, [entries, entry].concat()))
    }

    /// There have to be as many as before.
    pub(crate) fn replace_entries(&mut self, id: SectionId, entries: &[u8]) -> Result<()> {
        self.change_entries(id, |count, _| (count, entries.to_vec()))
    }

    fn change_entries(
        &mut self,
        id: SectionId,
        change: impl FnOnce(u32, &[u8]) -> (u32, Vec<u8>),
    ) -> Result<()> {
        let position = self.position(id)?;
        let contents = &mut self.sections[position].1;
        let mut reader = BinaryReader::new(contents, 0);
        let (count, entries) = change(
            reader.read_var_u32()?,
            &contents[reader.current_position()..],
        );
        contents.clear();
        count.encode(contents);
        contents.extend(entries);
        Ok(())
    }

    fn position(&self, id: SectionId) -> Result<usize> {
        let position = self
            .sections
            .iter()
            .position(|section| section.0 == u8::from(id));
        position.with_context(|| format!("a module has no {id:?} section"))
    }
}

fn sized<'a>(reader: &mut BinaryReader<'a>) -> Result<&'a [u8]> {
    let size = reader.read_var_u32()?;
    Ok(reader.read_bytes(size as usize)?)
}
