//! The few instructions that Cranelift cannot be made to emit, as bytes.

use crate::target::Architecture;

pub(crate) const FAR_JUMP_SIZE: usize = 16;

fn aarch64(instructions: [u32; 2]) -> Vec<u8> {
    instructions.map(u32::to_le_bytes).concat()
}

/// The code for [`Reference::VariadicStub`](crate::code::Reference). It says that all eight vector registers may hold arguments, and jumps on.
pub(crate) fn variadic_call(callee_offset: u32) -> Vec<u8> {
    // mov al, 8
    let mut code = vec![0xB0, 8];
    // jmp [rsp + 8 + callee_offset], since the call has pushed the return address
    code.extend([0xFF, 0xA4, 0x24]);
    code.extend((8 + callee_offset).to_le_bytes());
    code
}

/// Copies Swift's register for `self` to the one for the integer argument at `position`, and jumps to the code that is
/// `distance` bytes from the start of the stub.
pub(crate) fn take_swift_self(architecture: Architecture, position: usize, distance: i64) -> Vec<u8> {
    match architecture {
        Architecture::X86_64 => {
            // The numbers of rdi, rsi, rdx, rcx, r8 and r9.
            let register = [7, 6, 2, 1, 8, 9][position];
            // mov register, r13; jmp, which counts from the end of these 8 bytes
            let mut code = vec![0x4C | register >> 3, 0x89, 0xE8 | register & 7, 0xE9];
            code.extend((distance as i32 - 8).to_le_bytes());
            code
        }
        // mov register, x20; b, which counts instructions from itself
        Architecture::AArch64 => {
            aarch64([0xAA14_03E0 | position as u32, 0x1400_0000 | (distance / 4 - 1) as u32 & 0x3FF_FFFF])
        }
    }
}

/// Jumps to any `address`, which is the second half of the stub.
pub(crate) fn far_jump(architecture: Architecture, address: u64) -> Vec<u8> {
    let mut code = match architecture {
        // jmp [rip + 2]
        Architecture::X86_64 => vec![0xFF, 0x25, 2, 0, 0, 0, 0, 0],
        // ldr x16, 8; br x16
        Architecture::AArch64 => aarch64([0x5800_0050, 0xD61F_0200]),
    };
    code.extend(address.to_le_bytes());
    code
}
