import { corpus } from "../support/corpus.ts";

corpus("go");
