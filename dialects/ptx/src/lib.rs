//! The ptx dialect for isogloss: NVIDIA's PTX in SSA form, and a check of its barriers.

#![forbid(unsafe_code)]
