import { deepEqual } from 'node:assert/strict';
import { test } from 'node:test';
import { splitBill } from '../src/split.js';

test('an even bill is split evenly', () => deepEqual(splitBill(900, 3), [300, 300, 300]));

test('no cent is lost or made up', () => deepEqual(splitBill(1001, 3), [334, 334, 333]));
