/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The instructions that Heddle adds to RISC-V, as the compiler emits them.
 * They are in the custom-0 opcode, and those with an immediate use the I format:
 *
 *    31            20 19 15 14    12 11  7 6       0
 *   |   immediate    | rs1 | funct3 |  rd | 0001011 |
 *
 * hd.sfu, hd.shuffle, hd.read and hd.write use the R format, with the
 * immediate's top seven bits as funct7.
 * Fields that an instruction does not use are zero.
 */
#ifndef HEDDLE_ISA_H
#define HEDDLE_ISA_H

#define HEDDLE_WARP_SIZE		32

#define HEDDLE_OPCODE_CUSTOM		0x0b

#define HEDDLE_FUNCT3_ID		0	/* hd.id rd, HEDDLE_ID_* */
#define HEDDLE_FUNCT3_CONTROL		1	/* the immediate is a HEDDLE_CONTROL_* */
#define HEDDLE_FUNCT3_SHUFFLE		2	/* hd.shuffle rd, rs1, rs2 */
#define HEDDLE_FUNCT3_VOTE		3	/* hd.vote rd, rs1 */
#define HEDDLE_FUNCT3_SFU		4	/* fd, fs1; funct7 is a HEDDLE_SFU_* */
#define HEDDLE_FUNCT3_READ		5	/* hd.read fd, rs1, rs2; funct7: HEDDLE_TEXTURE_* */
#define HEDDLE_FUNCT3_WRITE		6	/* hd.write fd, rs1; likewise */

/*
 * hd.shuffle gives each lane the rs1 of lane rs2 % 32, or its own if that lane
 * is not active. hd.vote gives the mask of active lanes whose rs1 is not zero.
 */

#define HEDDLE_CONTROL_EXIT		0	/* hd.exit: the work-item ends */
#define HEDDLE_CONTROL_BARRIER		1	/* hd.barrier: waits for the group's live lanes */
#define HEDDLE_CONTROL_WARP_BARRIER	2	/* hd.wbarrier: waits for the warp's live lanes */

/* What hd.id reads. To the first eight, add the dimension, 0 to 2. */
#define HEDDLE_ID_GLOBAL		0x00	/* the offset included */
#define HEDDLE_ID_LOCAL			0x04
#define HEDDLE_ID_GROUP			0x08
#define HEDDLE_ID_GLOBAL_SIZE		0x0c
#define HEDDLE_ID_LOCAL_SIZE		0x10	/* of this work-group */
#define HEDDLE_ID_ENQUEUED_SIZE		0x14	/* of a whole work-group */
#define HEDDLE_ID_GROUP_COUNT		0x18
#define HEDDLE_ID_GLOBAL_OFFSET		0x1c
#define HEDDLE_ID_DIMENSIONS		0x20
#define HEDDLE_ID_LANE			0x21
#define HEDDLE_ID_WARP			0x22	/* within the work-group */
#define HEDDLE_ID_PRINTF_BUFFER		0x23

/* Special functions of one float: fast, and good to about 2^-20 on ordinary inputs. */
#define HEDDLE_SFU_RSQRT		0
#define HEDDLE_SFU_EXP2			1
#define HEDDLE_SFU_LOG2			2
#define HEDDLE_SFU_SIN			3
#define HEDDLE_SFU_COS			4

/*
 * The texture unit. rs1 is the address of a struct heddle_image, and rs2 holds
 * a sampler's bits (heddle_image.h). Coordinates and colours are 32-bit words,
 * in the low halves of consecutive floating-point registers that start at fd:
 *
 *   hd.read   takes the coordinates, and leaves red, green, blue and alpha
 *   hd.write  takes red, green, blue, alpha and the coordinates, and leaves all
 *
 * There is a coordinate for each axis, and then one for the layer of an array.
 * A word is illegal if those registers would go beyond f31.
 */
#define HEDDLE_TEXTURE_AXES_MASK	0x03	/* 1, 2 or 3 */
#define HEDDLE_TEXTURE_ARRAY		0x04	/* not with 3 axes */
#define HEDDLE_TEXTURE_FLOAT_COORDINATES 0x08	/* hd.read only */
#define HEDDLE_TEXTURE_INTEGER_COLOUR	0x10	/* hd.read only: no filter, and opaque is 1 */

#define HEDDLE_TEXTURE_COORDINATES(bits) \
	(((bits) & HEDDLE_TEXTURE_AXES_MASK) + !!((bits) & HEDDLE_TEXTURE_ARRAY))

#define HEDDLE_COLOUR_WORDS		4

#endif
