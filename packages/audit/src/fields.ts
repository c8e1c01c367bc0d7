import { z } from 'zod';
import { SUMMARY_MODULUS } from './format.ts';

export const name = z.string().max(32_767);
export const natural = z.int().min(0);
export const summary = natural.max(SUMMARY_MODULUS - 1);
export const flag = z.boolean().optional();
