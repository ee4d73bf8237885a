//! The few instructions that Cranelift cannot be made to emit, as bytes.

use gimli::X86_64;
use gimli::write::CallFrameInstruction;

use crate::tables::FrameRule;
use crate::target::Architecture;

pub(crate) const FAR_JUMP_SIZE: usize = 16;

fn aarch64(instructions: [u32; 2]) -> Vec<u8> {
    instructions.map(u32::to_le_bytes).concat()
}

/// Code through which a call goes on x86-64. It finds the callee on the stack, after `stack_size` bytes of arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum CallStub {
    /// A variadic callee learns from `al` how many vector registers may hold arguments. This stub says that all do.
    Variadic { stack_size: u32 },
    /// This one does the same, and copies the arguments to an `alignment` that is more than the stack has.
    Realigning { stack_size: u32, alignment: u32 },
}

/// `mov al, 8`
const COUNT_VECTOR_REGISTERS: [u8; 2] = [0xB0, 8];

impl CallStub {
    pub(crate) fn name(self) -> String {
        match self {
            Self::Variadic { stack_size } => format!("isogloss.call_variadic.{stack_size}"),
            Self::Realigning { stack_size, alignment } => format!("isogloss.call_aligned.{stack_size}.{alignment}"),
        }
    }

    pub(crate) fn code(self) -> Vec<u8> {
        match self {
            Self::Variadic { stack_size } => variadic_call(stack_size),
            Self::Realigning { stack_size, alignment } => realigning_call(stack_size, alignment),
        }
    }

    /// How to unwind from it, if it has a frame.
    pub(crate) fn frame_rules(self) -> Option<Vec<FrameRule>> {
        let Self::Realigning { .. } = self else { return None };
        let rule = |offset, instruction| FrameRule { offset, instruction };
        // These follow the `push`, the first `mov` and the `leave`.
        Some(vec![
            rule(1, CallFrameInstruction::CfaOffset(16)),
            rule(1, CallFrameInstruction::Offset(X86_64::RBP, -16)),
            rule(4, CallFrameInstruction::CfaRegister(X86_64::RBP)),
            rule(self.code().len() as u32 - 1, CallFrameInstruction::Cfa(X86_64::RSP, 8)),
        ])
    }
}

fn variadic_call(stack_size: u32) -> Vec<u8> {
    let mut code = COUNT_VECTOR_REGISTERS.to_vec();
    // jmp [rsp + 8 + stack_size], since the call has pushed the return address
    code.extend([0xFF, 0xA4, 0x24]);
    code.extend((8 + stack_size).to_le_bytes());
    code
}

fn realigning_call(stack_size: u32, alignment: u32) -> Vec<u8> {
    // The word of the callee is copied too, so that there is always one.
    let copied = (stack_size + 8).to_le_bytes();
    // push rbp; mov rbp, rsp; sub rsp, copied
    let mut code = vec![0x55, 0x48, 0x89, 0xE5, 0x48, 0x81, 0xEC];
    code.extend(copied);
    // and rsp, -alignment
    code.extend([0x48, 0x81, 0xE4]);
    code.extend(alignment.wrapping_neg().to_le_bytes());
    // mov r11d, copied
    code.extend([0x41, 0xBB]);
    code.extend(copied);
    // The loop goes downward, so it cannot step over the guard page of the stack.
    // again: mov rax, [rbp + r11 + 8]; mov [rsp + r11 - 8], rax; sub r11, 8; jnz again
    code.extend([0x4A, 0x8B, 0x44, 0x1D, 0x08, 0x4A, 0x89, 0x44, 0x1C, 0xF8, 0x49, 0x83, 0xEB, 0x08, 0x75, 0xF0]);
    code.extend(COUNT_VECTOR_REGISTERS);
    // call [rbp + 16 + stack_size]
    code.extend([0xFF, 0x95]);
    code.extend((16 + stack_size).to_le_bytes());
    // leave; ret
    code.extend([0xC9, 0xC3]);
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
