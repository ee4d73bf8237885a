//! The file from which a debugger learns of compiled code: an object file whose sections have their addresses in memory.

use cranelift_codegen::entity::EntityRef;
use object::LittleEndian;
use object::elf::{self, FileHeader64, SectionHeader64};
use object::read::elf::FileHeader;

use super::link::Linked;
use crate::elf::Contents;
use crate::image::{Image, SectionId};

pub(super) fn symbol_file(image: &Image, linked: &Linked) -> Vec<u8> {
    let mut file = crate::elf::write(image, Contents::ForDebugger).expect("an image that links can be written");
    let header = FileHeader64::<LittleEndian>::parse(&file[..]).expect("it has just been written");
    let (start, count) =
        (header.e_shoff(LittleEndian), header.shnum(LittleEndian, &file[..]).expect("it has sections"));
    let (headers, _) =
        object::slice_from_bytes_mut::<SectionHeader64<LittleEndian>>(&mut file[start as usize..], count)
            .expect("the headers of the sections are in the file");
    // After the empty first one, the sections are in the order of the image, each followed by its relocations.
    let own_headers = headers.iter_mut().skip(1).filter(|header| header.sh_type.get(LittleEndian) != elf::SHT_RELA);
    for (number, header) in own_headers.take(image.sections.len()).enumerate() {
        header.sh_addr.set(LittleEndian, linked.sections[SectionId::new(number)] as u64);
    }
    file
}
