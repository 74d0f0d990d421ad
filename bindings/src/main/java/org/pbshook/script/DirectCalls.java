package org.pbshook.script;

import java.util.function.Consumer;
import org.graalvm.polyglot.Value;
import org.graalvm.polyglot.proxy.ProxyExecutable;

/**
 * The methods that ordinary hooks reach on every event, as plain functions. A script calls one of these in a fifth of
 * the time that it needs to call a Java method.
 */
final class DirectCalls {
    private DirectCalls() {}

    static ProxyExecutable named(String method, ScriptApi api) {
        ObjectApi objects = api.objects;
        EventApi events = api.events;
        ValueApi values = api.values;
        return switch (method) {
            case "name" -> args -> object(args).name();
            case "expires" -> args -> object(args).expires(args[1].asString());
            case "read" -> args -> objects.read(object(args), args[1].asString());
            case "readResource" ->
                args -> objects.readResource(object(args), args[1].asString(), args[2].asString(), args[3].asBoolean());
            case "variables" -> args -> objects.variables(object(args));
            case "isResolved" -> args -> objects.isResolved(object(args), args[1].asString());
            case "linkedObject" -> args -> objects.linkedObject(object(args), args[1].asString(), args[2].asString());
            case "find" -> args -> objects.find(args[0].asString(), args[1].asString(), args[2].asString());
            case "server" -> _ -> objects.server();
            case "write" ->
                withoutResult(args ->
                        objects.write(object(args), args[1].asString(), args[2].asString(), args[3].asString()));
            case "writeResource" ->
                args -> objects.writeResource(
                        object(args), args[1].asString(), args[2].asString(), args[3].asString(), args[4].asString());
            case "writeVariable" ->
                withoutResult(args -> objects.writeVariable(object(args), args[1].asString(), args[2].asString()));
            case "version" -> args -> api.cachedLists.version(args[0].asString());
            case "member" -> args -> events.member(args[0].asString());
            case "accept" -> withoutResult(_ -> events.accept());
            case "log" -> withoutResult(args -> events.log(args[0].asInt(), args[1].asString()));
            case "construct" -> args -> values.construct(args[0].asString(), args[1].asString());
            case "size" -> args -> values.size(args[0].asString());
            case "bytes" -> args -> values.bytes(args[0].asString());
            case "compareSizes" -> args -> values.compareSizes(args[0].asString(), args[1].asString());
            case "seconds" -> args -> values.seconds(args[0].asString());
            case "checkVariable" ->
                args -> values.checkVariable(args[0].asString(), args[1].asString(), args[2].asBoolean());
            default -> throw new IllegalArgumentException("there is no direct call of " + method);
        };
    }

    private static HookObject object(Value[] args) {
        return args[0].asHostObject();
    }

    private static ProxyExecutable withoutResult(Consumer<Value[]> method) {
        return args -> {
            method.accept(args);
            return true;
        };
    }
}
