import { Http } from "../api/http";
import type { About } from "../api/types";

export const http = new Http();

export const fetchAbout = async () => (await http.get<About>("/about")).value;
