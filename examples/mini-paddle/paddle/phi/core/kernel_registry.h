#pragma once

// Paddle defines PD_REGISTER_KERNEL here. autoreg knows the macro by its name,
// and this tree is never compiled.
